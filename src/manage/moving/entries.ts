// Finds agents' entries in the files that we may edit, and changes them.
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Agent } from "../../agents/agent.ts";
import { type Config, type ConfigFile, readConfig } from "../../agents/config.ts";
import { located } from "../../agents/config_edit.ts";
import { configsOf } from "../../agents/connection.ts";
import { withChanges } from "../../agents/edits.ts";
import { type Format, type KeyPath, valueAt } from "../../formats/format.ts";
import { loadFormat } from "../../formats/load.ts";
import { locate } from "../../agents/locate.ts";
import { flagIn, namedEntryOf } from "../../agents/named_entry.ts";
import { agentNamed } from "../../agents/registry.ts";
import { rewriteConfig } from "../../agents/rewrite.ts";
import { isOpenToOthers } from "../../base/files.ts";
import type { JsonObject } from "../../base/json.ts";
import { ProblemError } from "../../base/problem.ts";
import { homeFlags } from "../../home/flags.ts";
import type { Home } from "../../home/home.ts";
import type { State } from "../../home/state.ts";
import { entriesUnder } from "../../servers/config/declarations.ts";
import type { ServerEntry } from "../../servers/config/definition.ts";

/** One server's entry, where it is written. */
export interface PlacedEntry extends ConfigFile {
  name: string;
  path: KeyPath;
  entry: JsonObject;
}

export interface PlacedNamedEntry extends PlacedEntry {
  /** Its server's name in our list. */
  server: string;
}

/** The entries in an agent's user-level configs. Throws a `ProblemError` for one that cannot be read. */
async function entriesOf(agent: Agent, state: State): Promise<PlacedEntry[]> {
  const located = locate(agent, state);
  // An administrator's files, which it may merge too, are somewhere else.
  const merged = agent.dialect?.mergedConfigs?.(located).filter((file) => dirname(file) === dirname(located.config)) ??
    [];
  const placed: PlacedEntry[] = [];
  for (const config of new Set([...configsOf(agent, state).map(({ config }) => config), ...merged])) {
    const servers = valueAt((await readConfig({ agent, config })).value, agent.serversPath);
    for (const [name, entry] of entriesUnder(servers)) {
      const path = [...agent.serversPath, ...valueAt(servers, [name]) === entry ? [] : ["servers"], name];
      placed.push({ agent, config, name, path, entry });
    }
  }
  return placed;
}

/** The agent's entries that run a server of this home's. */
export async function namedEntriesOf(home: Home, agent: Agent, state: State): Promise<PlacedNamedEntry[]> {
  return (await entriesOf(agent, state)).flatMap((placed) => {
    const named = namedEntryOf(agent, placed.entry);
    return named && flagIn(named.flags, "--home") === homeFlags(home)[1] ? [{ ...placed, server: named.server }] : [];
  });
}

/** Leaves out an agent whose config cannot be read. Whatever connects or checks that agent reports it. */
export async function readableNamedEntries(
  home: Home,
  agents: readonly Agent[],
  state: State,
): Promise<PlacedNamedEntry[]> {
  return (await Promise.all(agents.map((agent) => namedEntriesOf(home, agent, state).catch(() => [])))).flat();
}

/** Where a server's entry is written, if that is in one file that we may edit. */
export async function placeOf(
  { agent: name, name: server, files, plugin }: ServerEntry,
  state: State,
): Promise<PlacedEntry | undefined> {
  const agent = agentNamed(name);
  if (!agent || plugin || files.length !== 1) return undefined;
  return (await entriesOf(agent, state)).find((placed) => placed.name === server && placed.config === files[0]);
}

/** `edit` gives the file's new text. It refuses if the entry is no longer what was planned for. */
export async function editEntry(
  home: Home,
  placed: PlacedEntry,
  edit: (format: Format, config: Config) => string,
): Promise<void> {
  const format = await loadFormat(placed.agent.format);
  await rewriteConfig(home, placed, (config) => {
    if (isDeepStrictEqual(valueAt(config.value, placed.path) ?? {}, placed.entry)) {
      return located(placed, format, config, () => edit(format, config));
    }
    const message = `The entry "${placed.name}" has just changed.`;
    throw new ProblemError({
      file: placed.config,
      message,
      hint: "Run the command again. The file was left as it is.",
    });
  });
}

export function setEntry(home: Home, placed: PlacedEntry, entry: JsonObject): Promise<void> {
  return editEntry(home, placed, (format, { text }) => withChanges(format, text, placed.path, entry));
}

/** The file that an edit changes, for its description. */
export function describeFile({ config, getsSecret }: ConfigFile): string {
  return getsSecret && isOpenToOthers(config) ? `${config}, which only you may then read` : config;
}

/** For an agent that has no entry of this name yet. */
export function newEntryIn({ agent, config }: ConfigFile, name: string): PlacedEntry {
  return { agent, config, name, path: [...agent.serversPath, name], entry: {} };
}
