import { dirname, join } from "node:path";
import { namesIn } from "../../base/files.ts";
import { matcher } from "../../base/glob.ts";
import { isObject, isSameJson, type JsonObject, parseJson } from "../../base/json.ts";
import { compareText } from "../../base/text.ts";
import { valueAt } from "../../formats/format.ts";
import type { AgentPaths } from "../../home/state.ts";
import { type Agent, ENTRY_CALL_SECONDS, TYPED_REMOTES } from "../agent.ts";
import {
  deniedTools,
  type Dialect,
  entriesOf,
  type EntryContext,
  type EntryDetails,
  filterOf,
  names,
  permissionRules,
  seconds,
  toolPrefix,
} from "../dialect.ts";
import { hookRules } from "../hooks.ts";
import { RULE_FILE } from "../instructions_rule.ts";
import { pathsIn, type Plugin, type PluginFiles, serversIn } from "../plugins.ts";
import { claudeCodeSkills, PROJECT_SETTINGS, settingsOf } from "../skills/claude_code.ts";
import { beside, mcpMention } from "../tool_rules.ts";
import { BRACED_WITH_DEFAULT } from "../variables.ts";

/** Holds what an administrator has set for every user. */
const MANAGED_FOLDER = Deno.build.os === "windows"
  ? "C:\\Program Files\\ClaudeCode"
  : Deno.build.os === "darwin"
  ? "/Library/Application Support/ClaudeCode"
  : "/etc/claude-code";
const DROP_INS = "managed-settings.d";
const MANAGED_SERVERS = "managed-mcp.json";

export const claudeCode: Agent = {
  name: "claude-code",
  title: "Claude Code",
  programs: ["claude"],
  overrides: ["CLAUDE_CONFIG_DIR"],
  places(machine) {
    const { join } = machine.path;
    const moved = machine.override("CLAUDE_CONFIG_DIR");
    const folder = moved ?? machine.inHome(".claude");
    // Unless it is moved, the config lies beside the folder.
    return { configs: [join(moved ?? machine.userHome, ".claude.json")], folder, skills: [join(folder, "skills")] };
  },
  skills: claudeCodeSkills,
  projectSkills: [".claude/skills"],
  projectConfigs: [".mcp.json"],
  localScopeKey: "projects",
  instructions: {
    files: ({ dataFolder }) => ({
      own: [join(dataFolder, "CLAUDE.md")],
      others: [join(dataFolder, "rules")],
      added: join(dataFolder, "rules", RULE_FILE),
    }),
    followsImports: true,
  },
  format: "json",
  locksConfig: true,
  serversPath: ["mcpServers"],
  entry: { defaults: { type: "stdio" }, timeLimits: { timeout: 1000 * ENTRY_CALL_SECONDS }, remote: TYPED_REMOTES },
  variables: { patterns: [BRACED_WITH_DEFAULT], keepsUnset: true },
  dialect: claudeCodeDialect(MANAGED_FOLDER),
  toolRules: {
    files: (paths) => [
      ...beside(settingsOf(paths), "settings.json", "agents", "commands"),
      ...managedSettings(MANAGED_FOLDER),
    ],
    projectFiles: [...PROJECT_SETTINGS, ".claude/agents", ".claude/commands"],
    mention: mcpMention,
  },
  inherits: {},
  followsListChanges: true,
  longestToolName: 64,
};

export function claudeCodeDialect(managedFolder: string): Dialect {
  return {
    sideFiles: (paths) => [settingsOf(paths), join(managedFolder, MANAGED_SERVERS), ...managedSettings(managedFolder)],
    projectSwitches: { sideFiles: PROJECT_SETTINGS, declinedKey: "disabledMcpjsonServers" },
    // A plugin's options, of which the secret ones are in the keychain.
    references: [/\$\{(?<foreign>user_config)\.[^}]*\}/g],
    read: readEntry,
    plugins: (paths, files) => enabledPlugins(paths, managedFolder, files),
    runsNamesakes: true,
  };
}

/** A later file's value wins, and lists are joined. */
function managedSettings(folder: string): string[] {
  const dropIns = namesIn(join(folder, DROP_INS)).filter((name) => /^[^.].*\.json$/.test(name)).sort(compareText);
  return [join(folder, "managed-settings.json"), ...dropIns.map((name) => join(folder, DROP_INS, name))];
}

function readEntry({ name: ownName, entry, config, sides, plugin }: EntryContext, paths: AgentPaths): EntryDetails {
  const name = plugin ? `plugin:${plugin.name}:${plugin.serverName}` : ownName;
  const withHooks = sides.filter(({ disableAllHooks }) => disableAllHooks !== true);
  const variablesIn = (text: string): Record<string, string> =>
    Object.fromEntries(entriesOf(valueAt(parseJson(text), ["env"])).map(([key, value]) => [key, String(value)]));
  return {
    // Only a local scope has this list.
    isDisabled: names(config.disabledMcpServers)?.includes(name),
    disabledBy: plugin && pluginSwitch(sides, plugin.id) === false
      ? "enabledPlugins"
      : blockingList(name, entry, sides),
    filter: filterOf(undefined, deniedTools(sides, name)),
    approvals: [...permissionRules(sides, name), ...hookRules(withHooks, "PreToolUse", toolPrefix(name), "names")],
    // It ignores a limit of less than a second.
    callSeconds: Number(entry.timeout) >= 1000 ? seconds(entry.timeout, 1000) : undefined,
    env: Object.fromEntries(Object.entries(plugin?.constants ?? {}).map(([key, value]) => [key, [value]])),
    variablesFile: { path: settingsOf(paths), parse: variablesIn },
  };
}

/** The list, of the user's or the administrator's, that keeps a server from running. */
function blockingList(name: string, entry: JsonObject, [own, fixed, ...managed]: JsonObject[]): string | undefined {
  // With this file, it runs the administrator's servers and no others.
  if (fixed.mcpServers) return MANAGED_SERVERS;
  const rulesOf = (...lists: unknown[]): JsonObject[] => lists.flat().filter(isObject);
  const byLaunch = ({ serverUrl, serverCommand }: JsonObject): boolean =>
    entry.url
      ? typeof serverUrl === "string" && matchesUrl(serverUrl, String(entry.url))
      : isSameJson(serverCommand, [entry.command, entry.args ?? []].flat());
  const byName = ({ serverName }: JsonObject): boolean => serverName === name;
  const denied = rulesOf(...[own, ...managed].map((each) => each.deniedMcpServers));
  if (denied.some(byName) || denied.some(byLaunch)) return "deniedMcpServers";

  const { allowManagedMcpServersOnly } = Object.assign({}, ...managed);
  const lists = [...managed, ...allowManagedMcpServersOnly ? [] : [own]].map((each) => each.allowedMcpServers);
  const allowed = rulesOf(...lists);
  // Once a rule names a command or an address, a name is no longer enough for a server of that kind.
  const isStrict = allowed.some((rule) => entry.url ? rule.serverUrl : rule.serverCommand);
  return !lists.some(Array.isArray) || allowed.some(isStrict ? byLaunch : byName) ? undefined : "allowedMcpServers";
}

/** A host's case does not count, and a pattern with no path is for every path. */
function matchesUrl(pattern: string, url: string): boolean {
  const split = (text: string): string[] => /^([^/]*(?:\/\/[^/?#]*)?)(.*)/s.exec(text)!.slice(1);
  const [[hostPattern, pathPattern], [host, path]] = [split(pattern), split(url)];
  return matcher([hostPattern.toLowerCase()])(host.toLowerCase()) && matcher([pathPattern || "*"])(path || "/");
}

/** The last file that has a say decides. */
function pluginSwitch(settings: JsonObject[], id: string): unknown {
  return settings.map((each) => valueAt(each, ["enabledPlugins", id])).findLast((value) => value !== undefined);
}

function enabledPlugins(paths: AgentPaths, managedFolder: string, files: PluginFiles): Plugin[] {
  const folder = join(dirname(paths.skills[0]), "plugins");
  files.paths.add(join(managedFolder, DROP_INS));
  const settings = [settingsOf(paths), ...managedSettings(managedFolder)].map((path) => files.json(path));
  const isForUser = ({ scope = "user" }: JsonObject): boolean => scope === "user" || scope === "managed";
  return entriesOf(files.json(join(folder, "installed_plugins.json")).plugins).flatMap(([id, installs]) => {
    // Version 1 of the file had one install for each plugin, and no scopes.
    const path = [installs].flat().filter(isObject).find(isForUser)?.installPath;
    return pluginSwitch(settings, id) && typeof path === "string" ? [readPlugin(id, path, folder, files)] : [];
  });
}

function readPlugin(id: string, installPath: string, folder: string, files: PluginFiles): Plugin {
  const [name, marketName = ""] = id.split("@");
  const market = valueAt(files.json(join(folder, "known_marketplaces.json")), [marketName]);
  const marketRoot = String(valueAt(market, ["installLocation"]) ?? join(folder, "marketplaces", marketName));
  const marketFile = join(marketRoot, ".claude-plugin", "marketplace.json");
  const offer = [files.json(marketFile).plugins].flat().filter(isObject).find((each) => each.name === name) ?? {};
  const [source] = pathsIn(marketRoot, offer.source);
  // A plugin from a folder of the user's runs in place, and not from its copy.
  const root = valueAt(market, ["source", "source"]) === "directory" && source ? source : installPath;
  const manifestFile = join(root, ".claude-plugin", "plugin.json");
  const manifest = files.json(manifestFile);
  // Plugins that are each the whole marketplace divide its skills between them.
  const usualSkills = source === marketRoot && offer.skills ? [] : "skills";
  return {
    name,
    id,
    root,
    servers: [
      ...serversIn(root, manifestFile, [".mcp.json", manifest.mcpServers].flat(), files),
      ...serversIn(root, marketFile, offer.mcpServers, files),
    ],
    skills: [...new Set(pathsIn(root, [usualSkills, manifest.skills, offer.skills].flat()))],
    constants: {
      CLAUDE_PLUGIN_ROOT: root,
      CLAUDE_PLUGIN_DATA: join(folder, "data", id.replace(/[^\w-]/g, "-")),
      CLAUDE_PROJECT_DIR: { workspace: true },
    },
    manifest,
  };
}
