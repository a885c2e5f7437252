import type { Agent } from "../agent.ts";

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
  inherits: { only: ["HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ"] },
  followsListChanges: false,
  longestToolName: 64,
};
