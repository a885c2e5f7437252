import { dirname, join } from "node:path";
import { isObject } from "../../base/json.ts";
import { type Agent, ENTRY_CALL_SECONDS } from "../agent.ts";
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

export const kimi: Agent = {
  name: "kimi",
  title: "Kimi Code",
  programs: ["kimi"],
  overrides: ["KIMI_CODE_HOME"],
  places(machine) {
    const { join } = machine.path;
    const folder = machine.override("KIMI_CODE_HOME") ?? machine.inHome(".kimi-code");
    return { configs: [join(folder, "mcp.json")], skills: [join(folder, "skills"), machine.commonSkills()] };
  },
  skills: { depth: 1, manualMark: "disable-model-invocation: true" },
  projectSkills: [".kimi-code/skills", ".agents/skills"],
  projectConfigs: [".kimi-code/mcp.json"],
  instructions: {
    files: ({ configFolder, machine }) => ({
      own: [join(configFolder, "AGENTS.md")],
      others: [machine.inHome(".agents", "AGENTS.md")],
    }),
  },
  format: "json",
  serversPath: ["mcpServers"],
  entry: {
    timeLimits: { toolTimeoutMs: 1000 * ENTRY_CALL_SECONDS },
    takesCwd: true,
    remote: { http: { bearerVariableKey: "bearerTokenEnvVar" }, sse: { defaults: { transport: "sse" } } },
    filterKeys: ["enabledTools", "disabledTools"],
  },
  variables: { patterns: [] },
  dialect: { sideFiles: ({ config }) => [join(dirname(config), "config.toml")], read: readEntry },
  inherits: {},
  followsListChanges: false,
  longestToolName: 44,
};

function readEntry({ name, entry, sides: [settings] }: EntryContext): EntryDetails {
  const rules = [valueAt(settings, ["permission", "rules"])].flat().filter(isObject);
  const toolsUnder = (verdict: string): string[] =>
    toolsInRules(rules.filter(({ decision }) => decision === verdict).map(({ pattern }) => String(pattern)), name);
  return {
    filter: filterOf(names(entry.enabledTools), [...names(entry.disabledTools) ?? [], ...toolsUnder("deny")]),
    approvals: (["allow", "ask"] as const).flatMap((verdict) =>
      approvalRules(toolsUnder(verdict), verdict, "permission.rules")
    ),
    startSeconds: seconds(entry.startupTimeoutMs ?? valueAt(settings, ["mcp", "startup_timeout_ms"]), 1000),
    callSeconds: seconds(entry.toolTimeoutMs ?? valueAt(settings, ["mcp", "tool_timeout_ms"]), 1000),
    headers: bearerFrom(entry.bearerTokenEnvVar),
  };
}
