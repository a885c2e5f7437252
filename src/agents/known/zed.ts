import type { Agent } from "../agent.ts";
import { entriesOf, type EntryContext, type Particulars, seconds, type ToolFilter } from "../dialect.ts";
import { valueAt } from "../formats/format.ts";

export const zed: Agent = {
  name: "zed",
  title: "Zed",
  // On Linux, `zed` may be the ZFS event daemon.
  programs: Deno.build.os === "linux" ? ["zeditor", "zed-editor"] : ["zed"],
  overrides: ["FLATPAK_XDG_CONFIG_HOME", "XDG_CONFIG_HOME"],
  places(machine) {
    const { join } = machine.path;
    const folder = machine.os === "windows"
      ? machine.appData("Zed")
      : machine.os === "darwin"
      ? machine.inHome(".config", "zed")
      : join(machine.override("FLATPAK_XDG_CONFIG_HOME") ?? machine.xdgConfig(), "zed");
    return { configs: [join(folder, "settings.json")], skills: [machine.commonSkills()] };
  },
  projectSkills: [".agents/skills"],
  projectConfigs: [".zed/settings.json"],
  format: "json",
  rootKey: "context_servers",
  entry: {},
  variables: { patterns: [] },
  dialect: { read: readEntry },
  inherits: { isDesktop: true },
  // Its documentation says that it does, but it has not been seen to.
  followsListChanges: false,
  longestToolName: 44,
};

function readEntry({ name, entry, config }: EntryContext): Particulars {
  const permissions = valueAt(config, ["agent", "tool_permissions"]);
  const prefix = `mcp:${name}:`;
  const rules = entriesOf(valueAt(permissions, ["tools"])).flatMap(([tool, rule]): ToolFilter => {
    const verdict = valueAt(rule, ["default"]);
    return verdict && tool.startsWith(prefix) ? [[tool.slice(prefix.length), verdict !== "deny"]] : [];
  });
  const isProvided = !entry.command && !entry.url && (entry.settings !== undefined || entry.source === "extension");
  return {
    isProvided,
    obstacle: isProvided ? "belongs to an extension, which only Zed can start" : undefined,
    filter: [["*", valueAt(permissions, ["default"]) !== "deny"], ...rules],
    callSeconds: seconds(entry.timeout) ?? seconds(config.context_server_timeout),
  };
}
