import type { Agent } from "../agent.ts";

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
  format: "json",
  rootKey: "context_servers",
  entry: {},
  variables: { patterns: [] },
  inherits: { isDesktop: true },
  // Its documentation says that it does, but it has not been seen to.
  followsListChanges: false,
  longestToolName: 44,
};
