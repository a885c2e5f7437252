import { join } from "node:path";
import { type Agent, TYPED_REMOTES } from "../agent.ts";
import { type EntryContext, type EntryDetails, filterOf, names, namesIfAny, seconds } from "../dialect.ts";
import { BARE, BRACED_WITH_DEFAULT } from "../variables.ts";

export const crush: Agent = {
  name: "crush",
  title: "Crush",
  programs: ["crush"],
  overrides: ["CRUSH_GLOBAL_CONFIG", "XDG_CONFIG_HOME"],
  places: (machine) => ({
    configs: [machine.path.join(machine.override("CRUSH_GLOBAL_CONFIG") ?? machine.xdgConfig("crush"), "crush.json")],
    skills: [
      machine.xdgConfig("crush", "skills"),
      machine.xdgConfig("agents", "skills"),
      machine.commonSkills(),
      machine.inHome(".claude", "skills"),
    ],
  }),
  skills: { depth: Infinity, moreFolders: ({ config, listIn }) => listIn(config, ["options", "skills_paths"]) },
  projectSkills: [".crush/skills", ".agents/skills", ".claude/skills", ".cursor/skills"],
  projectConfigs: [".crush.json", "crush.json"],
  instructions: {
    setting: ["options", "global_context_paths"],
    files({ configFolder, configured }) {
      const usual = [join(configFolder, "CRUSH.md"), join(configFolder, "..", "AGENTS.md")];
      const [own, ...others] = configured.length > 0 ? configured : usual;
      return { own: [own], others };
    },
  },
  format: "json",
  serversPath: ["mcp"],
  entry: { defaults: { type: "stdio" }, remote: TYPED_REMOTES, filterKeys: ["enabled_tools", "disabled_tools"] },
  variables: { patterns: [BARE, BRACED_WITH_DEFAULT] },
  dialect: { read: readEntry },
  inherits: {},
  followsListChanges: false,
  longestToolName: 46,
};

function readEntry({ entry }: EntryContext): EntryDetails {
  // It passes each value through a shell.
  const needsShell = /\$\(|`|\$\{\w+:[?=+]/.test(JSON.stringify(entry));
  return {
    obstacle: needsShell ? "gets a value from a shell, which only Crush runs" : undefined,
    filter: filterOf(namesIfAny(entry.enabled_tools), names(entry.disabled_tools)),
    startSeconds: seconds(entry.timeout),
  };
}
