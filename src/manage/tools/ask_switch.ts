// Making tools need a yes for each call, or no longer, in every agent or in one.
import { matcher } from "../../base/glob.ts";
import { askSettingFor } from "../../home/ask_setting.ts";
import type { Settings } from "../../home/settings.ts";
import { editSettings } from "../../home/settings_edit.ts";
import type { Toolbox } from "../../session/toolbox.ts";
import { ownCommand } from "../doctor/check.ts";
import { settingPath } from "./pattern_lists.ts";
import { matchingIds } from "./tool_switches.ts";

export interface AskChange {
  /** The tools that are now as wanted. A pattern also covers tools that are saved later. */
  ids: string[];
  /** For each tool that another entry of `ask` overrules: why, and what to do. It begins with the tool's id. */
  refusals: string[];
}

/** Puts the patterns in `ask.include` or `ask.exclude`, and takes what they match out of the other list. */
export function setAsking(toolbox: Toolbox, patterns: string[], asks: boolean, agent?: string): AskChange {
  const { home } = toolbox.daemon;
  const [to, from] = asks ? ["include", "exclude"] as const : ["exclude", "include"] as const;
  const ids = matchingIds(toolbox, patterns);
  const isNamed = matcher(patterns);
  editSettings<Settings["ask"]>(home, settingPath("ask", agent), (lists = {}) => {
    const others = lists[from]?.filter((entry) => !isNamed(entry));
    return {
      ...lists,
      [to]: [...new Set([...lists[to] ?? [], ...patterns])],
      [from]: others?.length ? others : undefined,
    };
  });

  const settings = toolbox.settings();
  const agents = agent === undefined ? [undefined, ...Object.keys(settings?.agents ?? {})] : [agent];
  const refusals = new Map<string, string>();
  for (const id of ids) {
    const index = agents.findIndex((name) => askSettingFor(settings, name, id) !== asks);
    if (index < 0) continue;
    const name = agents[index];
    const fix = ownCommand(home, "enable", id, asks ? "--ask" : "--no-ask", ...name ? ["--agent", name] : []);
    refusals.set(id, `${id} is also in ${name ? `agents.${name}.` : ""}ask.${from}, which wins. Run: ${fix}`);
  }
  return { ids: ids.filter((id) => !refusals.has(id)), refusals: [...refusals.values()] };
}
