import { matcher } from "../../base/glob.ts";
import { accessOf } from "../../home/access.ts";
import { SettingsFile } from "../../home/settings.ts";
import { editSettings } from "../../home/settings_edit.ts";
import type { Command } from "../command.ts";
import { reachDaemon } from "../daemon_access.ts";
import { ownCommand } from "../doctor/check.ts";
import { print, printError } from "../output.ts";
import { disabledListPath, matchingIds, SWITCH_USAGE, type SwitchOptions } from "../switching.ts";

export const command: Command<SwitchOptions> = {
  summary: "Switch disabled tools on again",
  details: "Removes what matches from disabled_tools. Exits with 1 if another setting still keeps a tool off.",
  ...SWITCH_USAGE,
  async run({ home, args: patterns, options }) {
    const { agent } = options;
    const daemon = await reachDaemon(home);
    const file = new SettingsFile(home);
    const disabledFor = (name: string | undefined): string[] => {
      const { settings } = file.read();
      return (name === undefined ? settings : settings?.agents?.[name])?.disabled_tools ?? [];
    };
    const ids = await matchingIds(daemon, patterns, disabledFor(agent));
    const isNamed = matcher(patterns);
    editSettings<string[]>(home, disabledListPath(options), (list) => list?.filter((entry) => !isNamed(entry)));
    await daemon.refresh();

    const denial = accessOf(file.read().settings, { agent });
    const { enabled = [], blocked = [] } = Object.groupBy(ids, (id) => denial(id) ? "blocked" : "enabled");
    if (blocked.length === 0 || enabled.length > 0) {
      print(
        `Enabled${agent === undefined ? "" : ` for ${agent}`}: ${(enabled.length > 0 ? enabled : patterns).join(", ")}`,
      );
    }
    // Taking a wider pattern apart here would switch on later tools that it was meant to cover.
    for (const id of blocked) {
      const covering = (name: string | undefined): string | undefined =>
        disabledFor(name).find((entry) => matcher([entry])(id));
      const forAll = covering(undefined);
      const pattern = forAll ?? covering(agent);
      const remedy = pattern
        ? `Run: ${ownCommand(home, "enable", pattern, ...forAll ? [] : ["--agent", agent!])}`
        : `Add it there, in ${home.config}.`;
      printError(`Not enabled: ${id} ${denial(id)}. ${remedy}`);
    }
    return blocked.length > 0 ? 1 : 0;
  },
};
