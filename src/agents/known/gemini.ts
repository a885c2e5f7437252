import type { Agent } from "../agent.ts";
import { type EntryContext, filterOf, names, type Particulars, seconds } from "../dialect.ts";
import { valueAt } from "../formats/format.ts";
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
  format: "json",
  rootKey: "mcpServers",
  entry: { filterKeys: ["includeTools", "excludeTools"] },
  serverLists: { allowed: "mcp.allowed", excluded: "mcp.excluded" },
  variables: { patterns: [BARE, BRACED_WITH_DEFAULT] },
  dialect: {
    sideFile: { name: "mcp-server-enablement.json", beside: "config" },
    hasDotenv: true,
    read: readGeminiEntry,
  },
  inherits: { except: SECRET_WORDS.map((word) => `*${word}*`) },
  followsListChanges: true,
  longestToolName: 44,
};

export function readGeminiEntry({ name, entry, config, side }: EntryContext): Particulars {
  const id = name.trim().toLowerCase();
  const isListed = (list: string): boolean | undefined =>
    names(valueAt(config, ["mcp", list]))?.some((listed) => listed.trim().toLowerCase() === id);
  return {
    isDisabled: isListed("excluded") || isListed("allowed") === false || valueAt(side, [id, "enabled"]) === false,
    filter: filterOf(names(entry.includeTools)?.map((tool) => tool.split("(")[0]), names(entry.excludeTools)),
    callSeconds: seconds(entry.timeout, 1000),
  };
}
