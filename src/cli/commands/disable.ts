import { editSettings } from "../../home/settings_edit.ts";
import type { Command } from "../command.ts";
import { reachDaemon } from "../daemon_access.ts";
import { print } from "../output.ts";
import { disabledListPath, matchingIds, SWITCH_USAGE, type SwitchOptions, warnOfNewAgent } from "../switching.ts";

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
