import type { Agent } from "../agent.ts";
import { entriesOf, type EntryContext, type Particulars, type ToolFilter, unprefixed } from "../dialect.ts";
import { ENV_WITHOUT_DOLLAR } from "../variables.ts";

export const opencode: Agent = {
  name: "opencode",
  title: "opencode",
  programs: ["opencode"],
  overrides: ["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "XDG_CONFIG_HOME"],
  places(machine) {
    const { join } = machine.path;
    const usual = machine.xdgConfig("opencode");
    const added = machine.override("OPENCODE_CONFIG_DIR");
    const named = machine.override("OPENCODE_CONFIG");
    // It merges all of these, so any one will do.
    const names = ["opencode.json", "opencode.jsonc", ...added ? [] : ["config.json"]];
    return {
      configs: named ? [named] : names.map((name) => join(added ?? usual, name)),
      folder: added ?? usual,
      skills: [join(usual, "skills"), machine.commonSkills(), machine.inHome(".claude", "skills")],
    };
  },
  format: "json",
  rootKey: "mcp",
  entry: { defaults: { type: "local" }, hasCommandList: true, environmentKey: "environment" },
  variables: { patterns: [ENV_WITHOUT_DOLLAR] },
  dialect: { references: [/\{file:(?<file>[^}]+)\}/g], read: readEntry },
  inherits: {},
  followsListChanges: true,
  // It never shortens a name, and model providers refuse one over 64.
  longestToolName: 50,
};

function readEntry({ name, config }: EntryContext): Particulars {
  const prefix = `${name.replace(/[^\w-]/g, "_")}_`;
  const rules = [...entriesOf(config.tools), ...entriesOf(config.permission)];
  return {
    filter: rules.flatMap(([pattern, verdict]) =>
      unprefixed(pattern, prefix).map((own): ToolFilter[number] => [own, verdict !== false && verdict !== "deny"])
    ),
  };
}
