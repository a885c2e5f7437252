import type { Agent } from "../agent.ts";
import { EDITOR_ONLY, ENV_PREFIXED } from "../variables.ts";

export const vscode: Agent = {
  name: "vscode",
  title: "VS Code",
  programs: ["code"],
  overrides: ["VSCODE_PORTABLE", "VSCODE_APPDATA", "XDG_CONFIG_HOME"],
  places(machine) {
    const { join } = machine.path;
    const portable = machine.override("VSCODE_PORTABLE");
    const folder = portable
      ? join(portable, "user-data")
      : join(machine.override("VSCODE_APPDATA") ?? machine.appData(), "Code");
    return {
      configs: [join(folder, "User", "mcp.json")],
      folder,
      skills: [machine.inHome(".copilot", "skills"), machine.commonSkills(), machine.inHome(".claude", "skills")],
    };
  },
  projectSkills: [".github/skills"],
  projectConfigs: [".mcp.json", ".vscode/mcp.json"],
  format: "json",
  rootKey: "servers",
  entry: { defaults: { type: "stdio" } },
  variables: { patterns: [ENV_PREFIXED], builtIn: ["userHome", "workspaceFolder"] },
  dialect: {
    references: [EDITOR_ONLY],
    read: ({ entry }) =>
      entry.sandboxEnabled ? { obstacle: "is to run in a sandbox, which only VS Code provides" } : {},
  },
  inherits: { isDesktop: true },
  followsListChanges: false,
  toolCap: 128,
  longestToolName: 44,
};
