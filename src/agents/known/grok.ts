import { join } from "node:path";
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Agent } from "../agent.ts";
import { RULE_FILE } from "../instructions_rule.ts";
import { approvalRules } from "../approvals.ts";
import {
  bearerFrom,
  type EntryContext,
  type EntryDetails,
  filterOf,
  names,
  seconds,
  toolsInRules,
} from "../dialect.ts";
import { valueAt } from "../../formats/format.ts";
import { BARE, BRACED_WITH_DEFAULT } from "../variables.ts";

export const grok: Agent = {
  name: "grok",
  title: "Grok Build",
  // `grok` may be a parser of logs.
  programs: [],
  overrides: ["GROK_HOME"],
  places(machine) {
    const { join } = machine.path;
    const folder = machine.override("GROK_HOME") ?? machine.inHome(".grok");
    const others = [".agents", ".claude", ".cursor"].map((name) => machine.inHome(name, "skills"));
    return { configs: [join(folder, "config.toml")], skills: [join(folder, "skills"), ...others] };
  },
  skills: {
    depth: 5,
    manualMark: "disable-model-invocation: true",
    moreFolders: ({ config, listIn }) => listIn(config, ["skills", "paths"]),
  },
  projectSkills: [".grok/skills", ".agents/skills", ".claude/skills", ".cursor/skills"],
  projectConfigs: [".grok/config.toml", ".mcp.json", ".cursor/mcp.json"],
  instructions: {
    files: ({ configFolder, machine }) => ({
      own: [join(configFolder, "AGENTS.md")],
      others: [
        join(configFolder, "rules"),
        ...["CLAUDE.md", "AGENTS.md", "rules"].map((name) => machine.inHome(".claude", name)),
      ],
      added: join(configFolder, "rules", RULE_FILE),
    }),
  },
  format: "toml",
  serversPath: ["mcp_servers"],
  entry: { remote: { http: {}, sse: { defaults: { type: "sse" } } } },
  variables: { patterns: [BARE, BRACED_WITH_DEFAULT] },
  dialect: {
    read: readEntry,
    alsoLoadsServersOf: (config) =>
      [["claude", "claude-code"], ["cursor", "cursor"]].filter(([key]) =>
        valueAt(config, ["compat", key, "mcps"]) !== false
      ).map(([, agent]) => agent),
  },
  inherits: {},
  followsListChanges: false,
  longestToolName: 49,
};

function readEntry({ name, entry, config }: EntryContext): EntryDetails {
  const toolsUnder = (verdict: string): string[] => toolsInRules(rulesFor(verdict, config), name);
  const switchedOff = names(valueAt(config, ["disabled_mcp_tools", name])) ?? [];
  return {
    disabledBy: names(config.disabled_mcp_servers)?.includes(name) ? "disabled_mcp_servers" : undefined,
    filter: filterOf(undefined, [...switchedOff, ...toolsUnder("deny")]),
    approvals: (["allow", "ask"] as const).flatMap((verdict) =>
      approvalRules(toolsUnder(verdict), verdict, "permission")
    ),
    startSeconds: seconds(entry.startup_timeout_sec),
    callSeconds: seconds(entry.tool_timeout_sec),
    headers: bearerFrom(entry.bearer_token_env_var),
  };
}

/** A rule is a table, or `MCPTool(server__tool)`, or `mcp__server__tool`. All are given in the last form. */
function rulesFor(verdict: string, config: JsonObject): string[] {
  const short = names(valueAt(config, ["permission", verdict])) ?? [];
  const tables = [valueAt(config, ["permission", "rules"])].flat().filter(isObject);
  return [
    ...short.map((rule) => rule.replace(/^MCPTool(?:\((.*)\))?$/, (_, tools = "*") => `mcp__${tools}`)),
    ...tables.filter(({ action, tool }) => action === verdict && tool === "mcp").map(({ pattern = "*" }) =>
      `mcp__${pattern}`
    ),
  ];
}
