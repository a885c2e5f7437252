// trust.json: the projects that the user trusts, by real path. It is in the home, where no repository can write.
import { join } from "node:path";
import { FileCache } from "../base/file_cache.ts";
import { attempt, decodeText, openLock, writeAtomically } from "../base/files.ts";
import { isObject, parseJson } from "../base/json.ts";
import { ProblemError } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import { inMainCheckout, type Project } from "./project.ts";

const TRUST_VERSION = 1;

export interface Trust {
  /** When it was last given, in ISO 8601. */
  since: string;
  /** Its tool files are trusted by content, not by path. */
  review: boolean;
  /** The hashes of the servers' definitions that the user was shown. */
  definitions: string[];
}

/** Keys that this release does not know are kept. */
export interface TrustRecord {
  version: number;
  projects: Record<string, Trust>;
}

export function trustPath(home: Home): string {
  return join(home.root, "trust.json");
}

/** With no file, nothing is trusted. One that cannot be understood is thrown as a `ProblemError`. */
export function readTrust(home: Home): TrustRecord {
  return records.get(trustPath(home))?.value ?? { version: TRUST_VERSION, projects: {} };
}

/** Changes the record in place and saves it. Do not nest calls. */
export function updateTrust(home: Home, change: (record: TrustRecord) => void): void {
  home.restoreDerivedFolders();
  using lock = openLock(join(home.run, "trust.lock"));
  lock.lockSync(true);
  const record = structuredClone(readTrust(home));
  change(record);
  writeAtomically(trustPath(home), `${JSON.stringify(record, null, 2)}\n`, { durable: true });
}

/**
 * The trust that a project has at this moment. `root` is the folder that it was given to: the project's own or, for a
 * git worktree, the main checkout's. A record that cannot be read trusts nothing.
 */
export function trustOf(project: Project, home: Home): (Trust & { root: string }) | undefined {
  const { projects = {} } = attempt(() => readTrust(home)) ?? {};
  const root = project.root in projects ? project.root : mainCheckoutOf(project);
  return root !== undefined && root in projects ? { ...projects[root], root } : undefined;
}

/** Each call asks about trust, and the search for a repository is slow. Only the answer that gives no trust is kept. */
const notWorktrees = new WeakSet<Project>();

function mainCheckoutOf(project: Project): string | undefined {
  const root = notWorktrees.has(project) ? undefined : inMainCheckout(project)?.root;
  if (root === undefined) notWorktrees.add(project);
  return root;
}

const records = new FileCache((bytes, file): TrustRecord => {
  const value = parseJson(decodeText(bytes));
  if (isObject(value) && Number(value.version) > TRUST_VERSION) {
    throw new ProblemError({ file, message: "A newer mcp-discovery wrote this file.", hint: "Upgrade this one." });
  }
  if (isObject(value) && isObject(value.projects) && Object.values(value.projects).every(isWellFormed)) {
    return value as unknown as TrustRecord;
  }
  const hint = "Delete it, and run `mcp-discovery trust` in each project again.";
  throw new ProblemError({ file, message: "This record is damaged, so no project is trusted.", hint });
});

function isWellFormed(trust: unknown): boolean {
  return isObject(trust) && typeof trust.review === "boolean" && Array.isArray(trust.definitions);
}
