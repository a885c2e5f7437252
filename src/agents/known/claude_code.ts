import type { Agent } from "../agent.ts";
import { BRACED_WITH_DEFAULT } from "../variables.ts";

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
  format: "json",
  locksConfig: true,
  rootKey: "mcpServers",
  entry: { defaults: { type: "stdio" } },
  variables: { patterns: [BRACED_WITH_DEFAULT] },
  inherits: {},
  followsListChanges: true,
  longestToolName: 64,
};
