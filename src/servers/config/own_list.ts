// The user's own servers: `mcpServers` in config.json. It is read as one more agent's config.
import { findNodeAtLocation, getNodeValue, type Node, parseTree } from "jsonc-parser";
import { ENTRY_NAME } from "../../agents/agent.ts";
import { readConfig } from "../../agents/config.ts";
import { type EntryContext, type EntryDetails, filterOf, forwarding, names, seconds } from "../../agents/dialect.ts";
import { knownAgents } from "../../agents/known_agents.ts";
import { BRACED_FILE, BRACED_WITH_DEFAULT, EDITOR_ONLY, ENV_PREFIXED } from "../../agents/variables.ts";
import { didYouMean } from "../../base/nearest.ts";
import { placeAt, type Problem } from "../../base/problem.ts";
import { offsetTooDeep } from "../../formats/json_errors.ts";
import type { Home } from "../../home/home.ts";
import { findRepeatedKey } from "../../home/settings.ts";
import type { State } from "../../home/state.ts";
import type { Owner } from "./declarations.ts";
import type { ServerEntry } from "./definition.ts";
import { packageLinkOf, packagePlugins, withoutPackageLinks } from "./package_servers.ts";

export const OWN_KEY = "mcpServers";

const KNOWN_KEYS = [
  ...["type", "transport", "command", "args", "env", "cwd", "envFile", "url", "httpUrl", "serverUrl", "headers"],
  ...["oauth", "auth", "enabled", "disabled", "description", "includeTools", "excludeTools", "disabledTools"],
  ...["startup_timeout_sec", "tool_timeout_sec", "sharedTools", "followsShare", "package", "server", "caFile"],
];

/** Snippets are pasted from READMEs that were written for one agent or another, so it takes their spellings. */
const OWN_DIALECT: Owner["agent"] = {
  name: ENTRY_NAME,
  format: "json",
  serversPath: [OWN_KEY],
  entry: { remote: { http: { caFileKey: "caFile" } } },
  variables: { patterns: [BRACED_WITH_DEFAULT, ENV_PREFIXED], builtIn: ["userHome", "workspaceFolder"] },
  dialect: { references: [BRACED_FILE, EDITOR_ONLY], splitsCommand: true, read: readEntry, plugins: packagePlugins },
};

function readEntry({ entry, plugin }: EntryContext): EntryDetails {
  const settings = names(plugin?.manifest.settings);
  return {
    ...settings && { env: forwarding(settings), optional: settings },
    filter: filterOf(
      names(entry.includeTools),
      [entry.excludeTools, entry.disabledTools].flatMap((list) => names(list) ?? []),
    ),
    sharedFilter: filterOf(names(Object(entry.sharedTools).include), names(Object(entry.sharedTools).exclude)),
    followsShare: entry.followsShare === true || undefined,
    startSeconds: seconds(entry.startup_timeout_sec),
    callSeconds: seconds(entry.tool_timeout_sec),
  };
}

export function ownList(home: Home): Owner {
  return { agent: OWN_DIALECT, config: home.config, skills: [], partOf: withoutPackageLinks };
}

/** Whether an entry, or a reference to one, is in our own list. */
export function isOwn({ agent }: { agent: string }): boolean {
  return agent === ENTRY_NAME;
}

/** Everyone who may have servers, our own list first. */
export function serverOwners(home: Home, state: State): Owner[] {
  return [{ ...ownList(home), home }, ...knownAgents(state)];
}

/** What is wrong in the list, each with its line. `entries` are those that were read from it. */
export async function ownListProblems(owner: Owner, entries: ServerEntry[]): Promise<Problem[]> {
  const { text } = await readConfig(owner);
  const tree = offsetTooDeep(text) === undefined ? parseTree(text) : undefined;
  const list = tree && findNodeAtLocation(tree, [OWN_KEY]);
  if (!list) return [];
  const at = ({ offset }: Node, message: string, hint: string): Problem => ({
    ...placeAt(owner.config, text, offset),
    message,
    hint,
  });
  const shape = `Write "NAME": { "command": "...", "args": [...] }, or "NAME": { "url": "..." }.`;
  if (list.type !== "object") return [at(list, `"${OWN_KEY}" is not a set of names and servers.`, shape)];

  const repeated = findRepeatedKey(list);
  const problems = repeated ? [at(repeated, `"${repeated.value}" is given twice.`, "Keep one. The last counts.")] : [];
  const obstacles = new Map(entries.map(({ name, obstacle, isEnabled }) => [name, isEnabled ? obstacle : undefined]));
  for (const [key, entry] of list.children!.map(({ children }) => children!)) {
    const server = `The server "${key.value}"`;
    const obstacle = entry.type === "object" ? obstacles.get(key.value) : "is not a set of keys and values";
    if (key.value === OWN_KEY) {
      problems.push(at(key, `"${OWN_KEY}" is inside itself.`, "Paste only what is between its braces."));
      continue;
    }
    if (obstacle) problems.push(at(key, `${server} ${obstacle}.`, `${shape} \${NAME} comes from .env.`));
    const link = obstacles.has(key.value) ? undefined : packageLinkOf(key.value, getNodeValue(entry), owner.config);
    if (link) {
      const hint = "Install that package again, or remove this entry.";
      problems.push({ ...at(key, `${server} is not in a package at ${link.folder}.`, hint), severity: "warning" });
    }
    for (const [own] of entry.type === "object" ? entry.children!.map(({ children }) => children!) : []) {
      if (KNOWN_KEYS.includes(own.value)) continue;
      const message = `${server} has a key "${own.value}" that has no effect.${didYouMean(own.value, KNOWN_KEYS)}`;
      problems.push({ ...at(own, message, "Rename or remove it."), severity: "warning" });
    }
  }
  return problems;
}
