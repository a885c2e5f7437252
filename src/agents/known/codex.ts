import { isObject } from "../../base/json.ts";
import type { Agent } from "../agent.ts";
import { entriesOf, type EntryContext, filterOf, names, type Particulars, seconds } from "../dialect.ts";
import type { Template } from "../variables.ts";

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
  format: "toml",
  rootKey: "mcp_servers",
  entry: { filterKeys: ["enabled_tools", "disabled_tools"] },
  variables: { patterns: [] },
  dialect: { read: readEntry },
  inherits: { only: ["HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ"] },
  followsListChanges: false,
  longestToolName: 64,
};

function readEntry({ entry }: EntryContext): Particulars {
  const forwarded = [entry.env_vars ?? []].flat().map((item) => isObject(item) ? item.name : item);
  const token = entry.bearer_token_env_var;
  return {
    filter: filterOf(names(entry.enabled_tools), names(entry.disabled_tools)),
    startSeconds: seconds(entry.startup_timeout_sec) ?? seconds(entry.startup_timeout_ms, 1000),
    callSeconds: seconds(entry.tool_timeout_sec),
    env: Object.fromEntries(forwarded.map((name) => [name, variable(name)])),
    headers: {
      ...Object.fromEntries(entriesOf(entry.env_http_headers).map(([header, name]) => [header, variable(name)])),
      ...token !== undefined && { Authorization: ["Bearer ", ...variable(token)] },
    },
  };
}

function variable(name: unknown): Template {
  return [{ variable: String(name) }];
}
