import { agentNamed, AGENTS } from "../../agents/registry.ts";
import type { Home } from "../../home/home.ts";
import { SettingsFile } from "../../home/settings.ts";
import { editSettings } from "../../home/settings_edit.ts";
import type { Command } from "../command.ts";
import { reachDaemon } from "../daemon_access.ts";
import { print, printError } from "../output.ts";
import { disabledListPath, matchingIds, SWITCH_USAGE, type SwitchOptions } from "../switching.ts";

export const command: Command<SwitchOptions> = {
  summary: "Switch tools off, at once, in every agent or in one",
  details: "A pattern also covers tools that are saved later.",
  ...SWITCH_USAGE,
  async run({ home, args: patterns, options }) {
    const daemon = await reachDaemon(home);
    const ids = await matchingIds(daemon, patterns);
    warnOfNewAgent(home, options);
    editSettings<string[]>(home, disabledListPath(options), (list = []) => [...new Set([...list, ...patterns])]);
    await daemon.refresh();
    const scope = options.agent === undefined ? "" : ` for ${options.agent}`;
    print(
      ids.length > 0
        ? `Disabled${scope}: ${ids.join(", ")}`
        : `No tool matches yet. Later ones will be disabled${scope}.`,
    );
  },
};

/** Any client may have a name of its own. But a slip, such as "claude", would leave the tool on for the agent meant. */
function warnOfNewAgent(home: Home, { agent }: SwitchOptions): void {
  if (agent === undefined || agentNamed(agent) || new SettingsFile(home).read().settings?.agents?.[agent]) return;
  const known = AGENTS.map(({ name }) => name).join(", ");
  printError(
    `warning: This applies only to a client that runs \`serve --agent ${agent}\`. The known agents are ${known}.`,
  );
}
