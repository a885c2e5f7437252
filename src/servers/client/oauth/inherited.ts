// Version 1 of tokens/ kept one sign-in for each address. The servers that existed then inherit it, until each signs
// in or out by itself. They share its file and never copy it: vendors end a sign-in whose refresh token is used twice.
import { join } from "node:path";
import { hashText } from "../../../base/file_hashes.ts";
import { attempt, namesIn, openLock, readJsonIfAny, statOf, writeAtomically } from "../../../base/files.ts";
import type { Home } from "../../../home/home.ts";
import { readState } from "../../../home/state.ts";
import { Project } from "../../../trust/project.ts";
import { readTrust } from "../../../trust/record.ts";
import type { ServerEntry } from "../../config/definition.ts";
import { readAll } from "../../config/inventory.ts";
import { isOwn, serverOwners } from "../../config/own_list.ts";
import { projectOwners, readLocalScopes } from "../../config/project_owners.ts";
import { type Account, accountOf } from "./account.ts";

const HEIRS_VERSION = 1;

/** `file` is left out where the address has a variable in it, and so is known only when the server starts. */
type Heir = Account & { file?: string };

/** Lists the heirs, once. It must happen before a server is added, or the new one would inherit as well. */
export async function migrateSignIns(home: Home): Promise<void> {
  if (statOf(heirsPath(home))) return;
  const isVersion1 = (name: string): boolean => Object(readJsonIfAny(join(home.tokens, name))).version === 1;
  const files = namesIn(home.tokens).filter((name) => name.endsWith(".json") && isVersion1(name));
  if (files.length === 0) return;
  const state = readState(home);
  const users = await readAll(serverOwners(home, state));
  if (users.unreadable.keys().some((agent) => isOwn({ agent }))) return;
  const roots = Object.keys({ ...attempt(() => readTrust(home).projects), ...await readLocalScopes(state) });
  const projects = await readAll(roots.flatMap((root) => projectOwners(home, state, new Project(root))));
  const heirs = [...users.entries, ...projects.entries].flatMap(asHeir);
  changeHeirs(home, (listed) => listed ?? heirs.filter(({ file }) => !file || files.includes(file)));
}

/** The file of the sign-in that this account has inherited. Until the heirs are listed, every account has. */
export function inheritedPath(home: Home, account: Account, url: string): string | undefined {
  const file = fileFor(url);
  if (!statOf(join(home.tokens, file))) return undefined;
  const isHeir = readHeirs(home)?.some((heir) => matches(heir, account, file)) ?? true;
  return isHeir ? join(home.tokens, file) : undefined;
}

/** True if no other account still inherits that sign-in. */
export function giveUpInherited(home: Home, account: Account, url: string): boolean {
  if (!readHeirs(home)) return true;
  const file = fileFor(url);
  const others = changeHeirs(home, (heirs = []) => heirs.filter((heir) => !matches(heir, account, file)));
  return !others.some((heir) => heir.file === file);
}

function asHeir(entry: ServerEntry): Heir[] {
  const { definition } = entry;
  if (!definition || definition.transport === "stdio" || definition.headers.authorization) return [];
  const isPlain = definition.url.every((part) => typeof part === "string");
  return [{ ...accountOf(entry), file: isPlain ? attempt(() => fileFor(definition.url.join(""))) : undefined }];
}

function matches(heir: Heir, { name, project }: Account, file: string): boolean {
  return heir.name === name && heir.project === project && (heir.file ?? file) === file;
}

function fileFor(url: string): string {
  return `${hashText(new URL(url).href)}.json`;
}

function heirsPath(home: Home): string {
  return join(home.tokens, "heirs");
}

/** A damaged list has no heirs: signing in again is better than writing to another account. */
function readHeirs(home: Home): Heir[] | undefined {
  if (!statOf(heirsPath(home))) return undefined;
  const { version, heirs } = Object(readJsonIfAny(heirsPath(home)));
  return version === HEIRS_VERSION && Array.isArray(heirs) ? heirs.map(Object) : [];
}

function changeHeirs(home: Home, change: (heirs: Heir[] | undefined) => Heir[]): Heir[] {
  using lock = openLock(`${heirsPath(home)}.lock`);
  lock.lockSync(true);
  const heirs = change(readHeirs(home));
  writeAtomically(heirsPath(home), JSON.stringify({ version: HEIRS_VERSION, heirs }), { durable: true });
  return heirs;
}
