import type { Agent } from "../agent.ts";
import { BARE, BRACED } from "../variables.ts";
import { readGeminiEntry } from "./gemini.ts";

export const qwen: Agent = {
  name: "qwen",
  title: "Qwen Code",
  programs: ["qwen"],
  overrides: ["QWEN_HOME"],
  places(machine) {
    const { join } = machine.path;
    const folder = machine.override("QWEN_HOME") ?? machine.inHome(".qwen");
    return { configs: [join(folder, "settings.json")], skills: [join(folder, "skills"), machine.commonSkills()] };
  },
  skills: { depth: 1, moreFolders: ({ config, listIn }) => listIn(config, ["skills", "directories"]) },
  projectSkills: [".qwen/skills", ".agents/skills"],
  projectConfigs: [".mcp.json", ".qwen/settings.json"],
  format: "json",
  rootKey: "mcpServers",
  entry: { filterKeys: ["includeTools", "excludeTools"] },
  serverLists: { allowed: "mcp.allowed", excluded: "mcp.excluded" },
  variables: { patterns: [BARE, BRACED] },
  // It began as a fork of Gemini CLI.
  dialect: { read: readGeminiEntry, redirectUri: "http://localhost:7777/oauth/callback" },
  inherits: {},
  followsListChanges: false,
  longestToolName: 43,
};
