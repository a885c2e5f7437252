import { programFolder } from "../base/program.ts";
import type { Home } from "./home.ts";
import { SettingsFile, toolsFolders } from "./settings.ts";

/** The paths that decide what code runs. A tool that may write to one of them is not confined. */
export function guardedPaths(home: Home): string[] {
  const { settings = {} } = new SettingsFile(home).read();
  return [home.root, ...toolsFolders(settings, home), programFolder(), Deno.execPath()];
}
