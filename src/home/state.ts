// state.json: what `setup` saw and did. Keys that this release does not know are kept.
import { join } from "node:path";
import { FileCache } from "../base/file_cache.ts";
import { attempt, decodeText, openLock, unlessMissing, writeAtomically } from "../base/files.ts";
import { isObject, parseJson } from "../base/json.ts";
import { ProblemError } from "../base/problem.ts";
import type { Home } from "./home.ts";

const STATE_VERSION = 1;

export interface AgentPaths {
  config: string;
  /** The skills folders that it reads, its own first. */
  skills: string[];
}

/** How a value came into the text of a config. */
export interface Origin {
  /** How many keys on the way to it were there before. */
  existing: number;
  /** At this offset, `removed` gave way to `added`. */
  offset: number;
  removed: string;
  added: string;
}

/** A value that we added to an agent's config, with what it takes to remove it without a trace. */
export interface Addition extends Origin {
  agent: string;
  file: string;
  path: string[];
  /** The outermost of the file and its folders that had to be made. */
  created?: string;
}

export interface State {
  version: number;
  /** The PATH of the user's shell. Agents often pass on a shorter one. */
  path?: string;
  /** The connected agents, by name. */
  agents: Record<string, AgentPaths>;
  /** The links that we made to skills, each with its target, and the folders that we made to hold them. */
  skills?: { links: Record<string, string>; folders: string[] };
  additions?: Addition[];
}

export function emptyState(): State {
  return { version: STATE_VERSION, agents: {} };
}

function parseState(bytes: Uint8Array | undefined, file: string): State {
  const empty = emptyState();
  if (!bytes) return empty;
  const value = parseJson(decodeText(bytes));
  if (isObject(value) && Number(value.version) > STATE_VERSION) {
    throw new ProblemError({ file, message: "A newer mcp-discovery wrote this file.", hint: "Upgrade this one." });
  }
  const state = { ...empty, ...isObject(value) && value };
  if (isObject(value) && isWellFormed(state)) return state;
  const hint = "Delete it and run `mcp-discovery setup` again.";
  throw new ProblemError({ file, message: "This record of the setup is damaged.", hint });
}

function isWellFormed({ path = "", agents, additions = [], skills }: State): boolean {
  if (skills && !(isObject(skills.links) && Array.isArray(skills.folders))) return false;
  return Array.isArray(additions) && additions.every(isObject) && typeof path === "string" && isObject(agents) &&
    Object.values(agents).every((paths) => typeof paths?.config === "string" && Array.isArray(paths.skills));
}

/** A missing file is an empty state. One that cannot be understood is thrown as a `ProblemError`. */
export function readState(home: Home): State {
  return parseState(unlessMissing(() => Deno.readFileSync(home.state)), home.state);
}

/** Changes the state in place and saves it. The daemon and commands may do so at the same time. Do not nest calls. */
export function updateState(home: Home, change: (state: State) => void): void {
  home.restoreDerivedFolders();
  using lock = openLock(join(home.run, "state.lock"));
  lock.lockSync(true);
  const state = readState(home);
  const before = JSON.stringify(state);
  change(state);
  if (JSON.stringify(state) === before) return;
  writeAtomically(home.state, `${JSON.stringify(state, null, 2)}\n`, { durable: true });
}

const savedPaths = new FileCache((bytes, file) => parseState(bytes, file).path);

/** The PATH that `setup` saved. Tools still run when the file is damaged, and `doctor` reports it. */
export function savedSearchPath(home: Home): string | undefined {
  return attempt(() => savedPaths.get(home.state)?.value);
}
