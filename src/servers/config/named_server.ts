// The definition that a named entry runs. Its agent no longer has one of its own, so a mistake in config.json must not
// take it away: a private copy of the last one that worked stands in.
import { dirname, join } from "node:path";
import { readBoundedText } from "../../base/file_cache.ts";
import { attempt, readTextIfAny, removeFile, writeAtomically } from "../../base/files.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { UserError } from "../../base/problem.ts";
import { valueAt } from "../../formats/format.ts";
import type { Home } from "../../home/home.ts";
import { parseSettings } from "../../home/settings.ts";
import type { ServerEntry } from "./definition.ts";
import { readEntries } from "./entries.ts";
import { OWN_KEY, ownList } from "./own_list.ts";

const COPY_VERSION = 1;

/** It has the form of config.json, with one server. */
function copyPath(home: Home, name: string): string {
  return join(home.backups, "servers", `${encodeURIComponent(name)}.json`);
}

/** Throws if the list can be read and has no such server, or has it switched off. */
export async function readNamedServer(home: Home, name: string, { evenIfOff = false } = {}): Promise<ServerEntry> {
  const find = async (config: string): Promise<ServerEntry | undefined> =>
    (await readEntries({ ...ownList(home), config })).find((entry) => entry.name === name);
  const refuse = (reason: string, hint: string): UserError =>
    new UserError(`The server "${name}" ${reason}.\n  ${hint}`);
  const lastGood = async (fault: unknown): Promise<ServerEntry> => {
    const copy = await find(copyPath(home, name)).catch(() => undefined);
    if (!copy?.definition) throw fault;
    return { ...copy, config: home.config };
  };

  const missing = refuse(`is not in ${home.config}`, "`mcp-discovery doctor` says what to do about its entry.");
  const entry = await find(home.config).then(
    (found) => found ?? (soundListIn(home) ? undefined : lastGood(missing)),
    lastGood,
  );
  if (!entry) throw missing;
  if (!entry.isEnabled && !evenIfOff) {
    throw refuse(`is switched off in ${home.config}`, `Take "disabled" out of its entry there.`);
  }
  if (entry.obstacle) return await lastGood(refuse(entry.obstacle, `Correct it in ${home.config}.`));
  if (entry.files[0] === home.config) keepCopyOf(home, name);
  return entry;
}

/** For a server whose entry in config.json is known to be sound. */
export function keepCopyOf(home: Home, name: string): void {
  const entry = valueAt(soundListIn(home), [name]);
  const path = copyPath(home, name);
  const text = JSON.stringify({ version: COPY_VERSION, [OWN_KEY]: { [name]: entry } }, null, 2);
  if (entry === undefined || readTextIfAny(path) === text) return;
  attempt(() => (Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 }), writeAtomically(path, text)));
}

export function forgetCopyOf(home: Home, name: string): void {
  removeFile(copyPath(home, name));
}

export function ownServerNames(home: Home): string[] {
  return Object.keys(soundListIn(home) ?? {});
}

/** The `mcpServers` of config.json. Undefined if it has none, or cannot be understood. */
function soundListIn(home: Home): JsonObject | undefined {
  const text = readBoundedText(home.config) ?? "";
  const list = parseSettings(text, home.config).settings?.mcpServers;
  return isObject(list) ? list : undefined;
}
