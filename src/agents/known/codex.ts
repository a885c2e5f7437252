import { dirname, join, resolve } from "node:path";
import { sha256 } from "@noble/hashes/sha2.js";
import { isObject, type JsonObject } from "../../base/json.ts";
import { valueAt } from "../../formats/format.ts";
import type { AgentPaths } from "../../home/state.ts";
import { type Agent, ENTRY_CALL_SECONDS } from "../agent.ts";
import { type Approval, type ApprovalRule, approvalRules } from "../approvals.ts";
import { askedVariables } from "../asked_variables.ts";
import {
  bearerFrom,
  entriesOf,
  type EntryContext,
  type EntryDetails,
  filterOf,
  forwarding,
  names,
  seconds,
  toolPrefix,
} from "../dialect.ts";
import { hookRules } from "../hooks.ts";
import { pathsIn, type Plugin, type PluginFiles, serversIn } from "../plugins.ts";
import { codexSkills } from "../skills/codex.ts";
import { beside, mcpMention } from "../tool_rules.ts";
import { withCodexRedirect } from "./codex_redirect.ts";

export const codex: Agent = {
  name: "codex",
  title: "Codex",
  programs: ["codex"],
  overrides: ["CODEX_HOME"],
  places(machine) {
    const { join } = machine.path;
    const folder = machine.override("CODEX_HOME") ?? machine.inHome(".codex");
    return { configs: [join(folder, "config.toml")], skills: [join(folder, "skills"), machine.commonSkills()] };
  },
  skills: codexSkills,
  projectSkills: [".agents/skills", ".codex/skills"],
  projectConfigs: [".codex/config.toml"],
  instructions: {
    files: ({ configFolder }) => ({ own: ["AGENTS.override.md", "AGENTS.md"].map((name) => join(configFolder, name)) }),
    skipsBlankFiles: true,
  },
  format: "toml",
  serversPath: ["mcp_servers"],
  entry: {
    // `required` would make it wait for our start, but also keep it from starting at all once we are uninstalled.
    timeLimits: { tool_timeout_sec: ENTRY_CALL_SECONDS },
    remote: {
      http: {
        headersKey: "http_headers",
        bearerVariableKey: "bearer_token_env_var",
        headerVariablesKey: "env_http_headers",
      },
    },
    takesCwd: true,
    filterKeys: ["enabled_tools", "disabled_tools"],
  },
  pinsServersIn: "/etc/codex/requirements.toml",
  variables: { patterns: [] },
  dialect: {
    sideFiles: ({ config }) => [join(dirname(config), "hooks.json")],
    projectSwitches: {
      entryKeys: [
        "enabled",
        "enabled_tools",
        "disabled_tools",
        "tools",
        "default_tools_approval_mode",
        "required",
        "startup_timeout_sec",
        "startup_timeout_ms",
        "tool_timeout_sec",
      ],
    },
    read: readEntry,
    plugins: installedPlugins,
    enablesPlugin({ id }, config) {
      const settings = valueAt(config, ["plugins", id]);
      return isObject(settings) && settings.enabled !== false;
    },
  },
  toolRules: {
    files: ({ config }) => [config, ...beside(config, "hooks.json", "agents")],
    projectFiles: [".codex/config.toml", ".codex/hooks.json", ".codex/agents"],
    mention: mcpMention,
  },
  inherits: {
    only: ["HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ"],
    asks: { listKey: "env_vars" },
  },
  followsListChanges: false,
  longestToolName: 64,
};

const APPROVALS: Record<string, Approval> = { approve: "allow", prompt: "ask", writes: "ask_for_writes" };

function approvalModes({ default_tools_approval_mode: general, tools }: JsonObject): ApprovalRule[] {
  const rules = (tool: string, mode: unknown, setting: string): ApprovalRule[] =>
    mode === undefined ? [] : approvalRules([tool], APPROVALS[String(mode)] ?? "usual", setting);
  return [
    ...rules("*", general, "default_tools_approval_mode"),
    ...entriesOf(tools).flatMap(([tool, own]) => rules(tool, valueAt(own, ["approval_mode"]), "approval_mode")),
  ];
}

function readEntry({ name, entry: written, config, sides, plugin }: EntryContext): EntryDetails {
  const pluginSettings = plugin && valueAt(config, ["plugins", plugin.id]);
  const entry: JsonObject = { ...written, ...Object(valueAt(pluginSettings, ["mcp_servers", name])) };
  const forwarded = askedVariables(codex, entry);
  const headers = Object.fromEntries(
    entriesOf(entry.env_http_headers).map(([header, variable]) => [header, [{ variable: String(variable) }]]),
  );
  return {
    isDisabled: entry.enabled === false || valueAt(pluginSettings, ["enabled"]) === false,
    filter: filterOf(names(entry.enabled_tools), names(entry.disabled_tools)),
    approvals: [
      ...approvalModes(entry),
      ...hookRules([config, ...sides], "PreToolUse", toolPrefix(name.replaceAll("-", "_")), "names"),
    ],
    startSeconds: seconds(entry.startup_timeout_sec) ?? seconds(entry.startup_timeout_ms, 1000),
    callSeconds: seconds(entry.tool_timeout_sec),
    entry: { ...plugin && placedIn(plugin, entry), ...withCodexRedirect(entry, config) },
    env: forwarding(forwarded),
    headers: { ...headers, ...bearerFrom(entry.bearer_token_env_var) },
    optional: [...forwarded, ...Object.keys(headers)],
  };
}

/** The Agent Plugins format, which several agents read. */
function isPortable(manifest: JsonObject): boolean {
  return String(manifest.$schema).startsWith("https://agent-plugins.org/");
}

/** A plugin's relative paths start at its own folder. */
function placedIn({ root, manifest, constants }: Plugin, { command, cwd, env }: JsonObject): JsonObject {
  const inRoot = (path: unknown): unknown => typeof path === "string" && path[0] !== "$" ? resolve(root, path) : path;
  if (!isPortable(manifest)) return { cwd: inRoot(cwd) };
  return {
    command: String(command).startsWith("./") ? inRoot(command) : command,
    cwd: inRoot(cwd ?? "."),
    env: { ...Object(env), PLUGIN_ROOT: constants.PLUGIN_ROOT, PLUGIN_DATA: constants.PLUGIN_DATA },
  };
}

/** Each is in `plugins/cache/MARKET/NAME/VERSION`. The version "local" counts, or else the highest. */
function installedPlugins({ config }: AgentPaths, files: PluginFiles): Plugin[] {
  const [cache, dataFolder] = ["cache", "data"].map((name) => join(dirname(config), "plugins", name));
  // Those that come with Codex need its own app, as its `.system` skills need its own tools.
  return files.folders(cache).filter((market) => !/^openai-(bundled|primary-runtime)/.test(market)).flatMap((market) =>
    files.folders(join(cache, market)).flatMap((name) => {
      const versions = files.folders(join(cache, market, name)).sort(compareVersions);
      const version = versions.includes("local") ? "local" : versions.at(-1);
      if (version === undefined) return [];
      const root = join(cache, market, name, version);
      const contents = readPlugin(root, files);
      const data = isPortable(contents.manifest)
        ? join(dataFolder, "agent-plugins", sha256(new TextEncoder().encode(`${market}\0${name}`)).toHex())
        : join(dataFolder, `${name}-${market}`);
      const constants = { PLUGIN_ROOT: root, PLUGIN_DATA: data, CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data };
      return [{ name, id: `${name}@${market}`, root, constants, ...contents }];
    })
  );
}

function compareVersions(a: string, b: string): number {
  // A release comes after its own pre-releases.
  const key = (version: string): string => version.includes("-") ? version.replace("-", ".a") : `${version}.b`;
  return key(a).localeCompare(key(b), "en", { numeric: true });
}

/** Here a manifest's paths replace the usual ones. */
function readPlugin(root: string, files: PluginFiles): Pick<Plugin, "servers" | "skills" | "manifest"> {
  const portable = files.json(join(root, "plugin.json"));
  if (isPortable(portable)) {
    return { servers: serversIn(root, root, "mcp.json", files), skills: pathsIn(root, "skills"), manifest: portable };
  }
  const candidates = [".codex-plugin", ".claude-plugin"].map((folder) => join(root, folder, "plugin.json"));
  const file = candidates.find((path) => files.json(path).name) ?? candidates[0];
  const manifest = files.json(file);
  const servers = serversIn(root, file, manifest.mcpServers ?? ".mcp.json", files);
  return { servers, skills: pathsIn(root, manifest.skills ?? "skills"), manifest };
}
