import type { Agent } from "../agent.ts";
import { type EntryContext, filterOf, names, type Particulars, unprefixed } from "../dialect.ts";
import { valueAt } from "../formats/format.ts";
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
  dialect: { sideFile: { name: "settings.json", beside: "skills" }, read: readEntry },
  inherits: {},
  followsListChanges: true,
  longestToolName: 64,
};

function readEntry({ name, side }: EntryContext): Particulars {
  const server = `mcp__${name.replace(/[^\w-]/g, "_")}`;
  const denied = (names(valueAt(side, ["permissions", "deny"])) ?? [])
    .flatMap((rule) => rule === server ? ["*"] : unprefixed(rule, `${server}__`));
  return { filter: filterOf(undefined, denied) };
}
