// git and many editors replace config.json by removing or emptying it first. Taking that for "no settings" would switch
// disabled tools on, even in a process that starts just then, so a copy of the last good file stands in.
import { join } from "node:path";
import { attempt, writeAtomically } from "../base/files.ts";
import type { Home } from "./home.ts";

export function lastSettingsPath(home: Home): string {
  return join(home.cache, "last_config.json");
}

export function saveLastSettings(home: Home, text: string): void {
  attempt(() => writeAtomically(lastSettingsPath(home), text));
}
