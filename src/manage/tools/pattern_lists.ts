// The settings that list tools by patterns, for every agent or for one.
import { matcher } from "../../base/glob.ts";
import type { Home } from "../../home/home.ts";
import { listSettingsOf } from "../../home/list_settings.ts";
import { SettingsFile } from "../../home/settings.ts";
import { editSettings } from "../../home/settings_edit.ts";

type List = "disabled_tools" | "pinned_tools";

export function settingPath(key: string, agent: string | undefined): string[] {
  return agent === undefined ? [key] : ["agents", agent, key];
}

/** The patterns that apply to an agent, or with none to every agent. */
export function pinsOf(home: Home, agent?: string): string[] {
  return listSettingsOf(new SettingsFile(home).read().settings, agent).pinned;
}

export function addPatterns(home: Home, key: List, patterns: string[], agent?: string): void {
  editSettings<string[]>(home, settingPath(key, agent), (list = []) => [...new Set([...list, ...patterns])]);
}

/** Removes the entries that the patterns match, and gives them. A wider entry is not taken apart. */
export function removePatterns(home: Home, key: List, patterns: string[], agent?: string): string[] {
  const isNamed = matcher(patterns);
  let removed: string[] = [];
  editSettings<string[]>(home, settingPath(key, agent), (list) => {
    removed = list?.filter(isNamed) ?? [];
    return list?.filter((entry) => !isNamed(entry));
  });
  return removed;
}
