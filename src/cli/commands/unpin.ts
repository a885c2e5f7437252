import { matcher } from "../../base/glob.ts";
import { pinsOf, removePatterns } from "../../manage/tools/pattern_lists.ts";
import { matchingIds } from "../../manage/tools/tool_switches.ts";
import type { Command } from "../command.ts";
import { openToolbox, reachDaemon } from "../daemon_access.ts";
import { ownCommand } from "../../manage/doctor/check.ts";
import { print, printError } from "../output.ts";
import { SWITCH_USAGE, type SwitchOptions } from "../switching.ts";

export const command: Command<SwitchOptions> = {
  summary: "Stop listing these tools first",
  details: "Removes what matches from pinned_tools. Exits with 1 if another entry still pins a tool.",
  ...SWITCH_USAGE,
  async run({ home, args: patterns, options: { agent } }) {
    const daemon = await reachDaemon(home);
    const ids = matchingIds(await openToolbox(daemon), patterns, pinsOf(home, agent));
    const removed = removePatterns(home, "pinned_tools", patterns, agent);
    await daemon.refresh();

    const scope = agent === undefined ? "" : ` for ${agent}`;
    const covering = pinsOf(home, agent).filter((entry) => ids.some(matcher([entry])));
    if (removed.length > 0) print(`Unpinned${scope}: ${removed.join(", ")}`);
    else if (covering.length === 0) print(`Nothing that matches is pinned${scope || " for every agent"}.`);
    for (const entry of covering) {
      const flags = pinsOf(home).includes(entry) ? [] : ["--agent", agent!];
      printError(`Still pinned by "${entry}". Run: ${ownCommand(home, "unpin", entry, ...flags)}`);
    }
    return covering.length > 0 ? 1 : 0;
  },
};
