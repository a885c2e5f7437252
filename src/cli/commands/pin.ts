import { addPatterns } from "../../manage/tools/pattern_lists.ts";
import { matchingIds } from "../../manage/tools/tool_switches.ts";
import type { Command } from "../command.ts";
import { openToolbox, reachDaemon } from "../daemon_access.ts";
import { print } from "../output.ts";
import { SWITCH_USAGE, type SwitchOptions, warnOfNewAgent } from "../switching.ts";

export const command: Command<SwitchOptions> = {
  summary: "List these tools first where not all fit, in every agent or in one",
  details: "A list is bounded by most_listed, or by the agent's own cap. A pattern also covers tools saved later.",
  ...SWITCH_USAGE,
  async run({ home, args: patterns, options }) {
    const daemon = await reachDaemon(home);
    const ids = matchingIds(await openToolbox(daemon), patterns);
    warnOfNewAgent(home, options);
    addPatterns(home, "pinned_tools", patterns, options.agent);
    await daemon.refresh();
    const scope = options.agent === undefined ? "" : ` for ${options.agent}`;
    print(
      ids.length > 0 ? `Pinned${scope}: ${ids.join(", ")}` : `No tool matches yet. Later ones will be pinned${scope}.`,
    );
  },
};
