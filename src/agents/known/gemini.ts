import { dirname, join, sep } from "node:path";
import { attempt, namesIn, statOf } from "../../base/files.ts";
import { matcher } from "../../base/glob.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { valueAt } from "../../formats/format.ts";
import type { AgentPaths } from "../../home/state.ts";
import { type Agent, ENTRY_CALL_SECONDS, TYPED_REMOTES } from "../agent.ts";
import { type ApprovalRule, approvalRules } from "../approvals.ts";
import {
  type EntryContext,
  type EntryDetails,
  filterOf,
  forwarding,
  names,
  narrowed,
  seconds,
  type ToolFilter,
} from "../dialect.ts";
import { hookRules } from "../hooks.ts";
import { type Plugin, type PluginFiles, serversIn } from "../plugins.ts";
import { disabledInConfig } from "../skills_rule.ts";
import { beside, spellingsOf } from "../tool_rules.ts";
import { BARE, BRACED_WITH_DEFAULT } from "../variables.ts";

const SECRET_WORDS = ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "KEY", "AUTH", "CREDENTIAL", "CREDS", "PRIVATE", "CERT"];

export const gemini: Agent = {
  name: "gemini",
  title: "Gemini CLI",
  programs: ["gemini"],
  overrides: ["GEMINI_CLI_HOME"],
  places(machine) {
    const { join } = machine.path;
    // The variable stands in for the user's home, not for the folder.
    const home = machine.override("GEMINI_CLI_HOME") ?? machine.userHome;
    return {
      configs: [join(home, ".gemini", "settings.json")],
      skills: [join(home, ".gemini", "skills"), join(home, ".agents", "skills")],
    };
  },
  skills: { depth: 1, switchedOff: disabledInConfig(".gemini", "settings.json") },
  projectSkills: [".gemini/skills", ".agents/skills"],
  projectConfigs: [".gemini/settings.json"],
  instructions: {
    setting: ["context", "fileName"],
    // Its imports cannot reach outside its folder.
    files({ configFolder, configured }) {
      const [own, ...others] = [...configured, "GEMINI.md"].map((name) => join(configFolder, name));
      return { own: [own], others };
    },
  },
  format: "json",
  serversPath: ["mcpServers"],
  entry: {
    timeLimits: { timeout: 1000 * ENTRY_CALL_SECONDS },
    remote: TYPED_REMOTES,
    takesCwd: true,
    filterKeys: ["includeTools", "excludeTools"],
  },
  serverLists: { allowed: "mcp.allowed", excluded: "mcp.excluded" },
  variables: { patterns: [BARE, BRACED_WITH_DEFAULT] },
  dialect: {
    sideFiles: ({ config }) => [join(dirname(config), "mcp-server-enablement.json"), ...policyFiles(config)],
    read: readEntry,
    redirectUri: "http://localhost/oauth/callback",
    plugins: enabledExtensions,
    enablesPlugin: isTrusted,
  },
  toolRules: {
    files: ({ config }) => [config, ...beside(config, "policies", "agents")],
    projectFiles: [".gemini/settings.json", ".gemini/policies", ".gemini/agents"],
    mention: (server) =>
      new RegExp(String.raw`\bmcp_${spellingsOf(server)}_[\w.*-]+|mcpName\s*=\s*["']${RegExp.escape(server)}["']`),
  },
  inherits: { except: SECRET_WORDS.map((word) => `*${word}*`) },
  followsListChanges: true,
  longestToolName: 44,
};

/** What Qwen Code has kept of this dialect. */
export function readGeminiEntry({ name, entry, config }: EntryContext, paths: AgentPaths): EntryDetails {
  const isListed = (list: string): boolean | undefined =>
    names(valueAt(config, ["mcp", list]))?.some((listed) => matcher([idOf(listed)])(idOf(name)));
  const folder = dirname(paths.config);
  const dotenvs = [folder, dirname(folder)].map((each) => join(each, ".env"));
  return {
    disabledBy: isListed("excluded") ? "mcp.excluded" : isListed("allowed") === false ? "mcp.allowed" : undefined,
    filter: filterOf(names(entry.includeTools)?.map((tool) => tool.split("(")[0]), names(entry.excludeTools)),
    callSeconds: seconds(entry.timeout, 1000),
    variablesFile: { path: dotenvs.find(statOf) ?? dotenvs[0] },
  };
}

function idOf(name: string): string {
  return name.trim().toLowerCase();
}

function readEntry(context: EntryContext, paths: AgentPaths): EntryDetails {
  const { name, config, sides: [switches, ...policies], plugin } = context;
  const { filter = [], ...rest } = readGeminiEntry(context, paths);
  // This list also takes a tool's bare name.
  const excluded = names(valueAt(config, ["tools", "exclude"]))
    ?.flatMap((tool) => [...toolsNamed(tool, name), ...tool.includes("*") ? [] : [tool]]);
  const allowed = names(valueAt(config, ["tools", "allowed"]))?.flatMap((tool) => toolsNamed(tool, name)) ?? [];
  const hasHooks = valueAt(config, ["hooksConfig", "enabled"]) !== false;
  const common = {
    ...rest,
    filter: narrowed(filter, [...policyRules(policies, name), ...filterOf(undefined, excluded)]),
    approvals: [
      ...approvalRules(allowed, "allow", "tools.allowed"),
      ...policyApprovals(policies, name),
      ...hookRules(hasHooks ? [config] : [], "BeforeTool", `mcp_${name}_`, "part"),
    ],
    isDisabled: valueAt(switches, [idOf(name), "enabled"]) === false,
  };
  // An extension's settings reach its servers as variables. Secret ones are in the keychain, which we never read.
  const settings = [plugin?.manifest.settings].flat().filter(isObject).map(({ envVar }) => String(envVar));
  if (!plugin || settings.length === 0) return common;
  return {
    ...common,
    env: forwarding(settings),
    optional: settings,
    variablesFile: { path: join(dirname(paths.config), "extensions", plugin.name, ".env") },
  };
}

function policyFolder(config: string): string {
  return join(dirname(config), "policies");
}

function policyFiles(config: string): string[] {
  const folder = policyFolder(config);
  return namesIn(folder).filter((name) => name.endsWith(".toml")).sort().map((name) => join(folder, name))
    .filter((path) => statOf(path)?.isFile);
}

/** Each tool that a rule names in an ordinary session. The last wins: the highest priority, and of equals, the strictest. */
function rulesInForce(policies: JsonObject[], server: string): [tool: string, rule: JsonObject][] {
  const holds = (rule: JsonObject): boolean =>
    [undefined, "*", server].some((each) => each === rule.mcpName) &&
    (!names(rule.modes)?.length || names(rule.modes)!.includes("default")) &&
    !rule.subagent && rule.interactive !== false && !rule.commandPrefix && !rule.commandRegex;
  const strictness = ({ decision }: JsonObject): number => ["allow", "ask_user", "deny"].indexOf(String(decision));
  return policies.flatMap(({ rule }) => rule).filter(isObject).filter(holds)
    .sort((a, b) => Number(a.priority ?? 0) - Number(b.priority ?? 0) || strictness(a) - strictness(b))
    .flatMap((rule) =>
      (names(rule.toolName) ?? ["*"])
        .flatMap((tool) => toolsNamed(rule.mcpName ? `mcp_${server}_${tool}` : tool, server))
        .map((tool): [string, JsonObject] => [tool, rule])
    );
}

function policyRules(policies: JsonObject[], server: string): ToolFilter {
  return rulesInForce(policies, server)
    // A tool that may be called with some arguments is listed.
    .filter(([, rule]) => !rule.toolAnnotations && !(rule.decision === "deny" && rule.argsPattern))
    .map(([tool, { decision }]) => [tool, decision !== "deny"]);
}

function policyApprovals(policies: JsonObject[], server: string): ApprovalRule[] {
  return rulesInForce(policies, server).flatMap(([tool, { decision, argsPattern, toolAnnotations }]) => {
    // What is allowed only in some cases is not allowed.
    if (decision === "allow") return argsPattern || toolAnnotations ? [] : approvalRules([tool], "allow", "a policy");
    if (argsPattern) return approvalRules([tool], "inspect", "policy on its arguments");
    const sparesReading = toolAnnotations && valueAt(toolAnnotations, ["readOnlyHint"]) !== true;
    return approvalRules([tool], sparesReading ? "ask_for_writes" : "ask", "a policy");
  });
}

/** What a full name stands for among a server's tools. A wildcard is for all of them or none. */
function toolsNamed(fullName: string, server: string): string[] {
  const given = `mcp_${server}_`;
  if (["*", "mcp_*", `${given}*`].includes(fullName)) return ["*"];
  const shown = given.replace(/^mcp_mcp_/, "mcp_").replace(/[^\w.:-]/g, "_");
  const prefix = [given, shown].find((each) => fullName.startsWith(each));
  return prefix && !fullName.includes("*") ? [fullName.slice(prefix.length)] : [];
}

function enabledExtensions({ config }: AgentPaths, files: PluginFiles): Plugin[] {
  // So that a new policy is noticed.
  files.paths.add(policyFolder(config));
  const folder = join(dirname(config), "extensions");
  const switches = files.json(join(folder, "extension-enablement.json"));
  // Rules are by folder, and the last that matches decides. The user's own are about their home.
  const userHome = `/${dirname(dirname(config)).replaceAll("\\", "/").replace(/^\//, "")}/`;
  const isOff = (name: string): boolean | undefined =>
    names(valueAt(switches, [name, "overrides"]))?.findLast((rule) => matcher([rule.replace(/^!/, "")])(userHome))
      ?.startsWith("!");
  return files.folders(folder).flatMap((each): Plugin[] => {
    const install = files.json(join(folder, each, ".gemini-extension-install.json"));
    const root = install.type === "link" ? String(install.source) : join(folder, each);
    const file = join(root, "gemini-extension.json");
    const manifest = files.json(file);
    const { name } = manifest;
    if (typeof name !== "string" || isOff(name)) return [];
    return [{
      name,
      id: name,
      root,
      servers: serversIn(root, file, manifest.mcpServers, files),
      skills: [join(root, "skills")],
      constants: { "extensionPath": root, "workspacePath": { workspace: true }, "/": sep, "pathSeparator": sep },
      manifest: { ...manifest, install },
    }];
  });
}

function isTrusted({ manifest }: Plugin, config: JsonObject): boolean {
  const { type, source } = manifest.install as JsonObject;
  const allowed = names(valueAt(config, ["security", "allowedExtensions"])) ?? [];
  if (allowed.length > 0) {
    return !!source && allowed.some((pattern) => attempt(() => RegExp(pattern).test(`${source}`)));
  }
  return !(valueAt(config, ["security", "blockGitExtensions"]) && (type === "git" || type === "github-release"));
}
