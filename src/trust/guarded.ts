import type { HashedFile } from "../base/file_hashes.ts";
import { attempt, isWithin } from "../base/files.ts";
import { programFolder } from "../base/program.ts";
import type { Home } from "../home/home.ts";
import { SettingsFile, toolsFolders } from "../home/settings.ts";
import { readState } from "../home/state.ts";

/**
 * The paths that decide what code runs. A tool that may write to one of them is not confined. Links and imports take
 * the files of `sources` beyond the tools folders.
 */
export function guardedPaths(home: Home, sources: { files: HashedFile[] }[]): string[] {
  const { settings = {} } = new SettingsFile(home).read();
  const folders = [home.root, ...toolsFolders(settings, home), programFolder(), Deno.execPath()];
  const files = new Set(sources.flatMap(({ files }) => files.map(({ path }) => path)));
  // A server that is added to an agent's config gets started.
  const configs = Object.values(attempt(() => readState(home))?.agents ?? {}).map(({ config }) => config);
  return [...folders, ...configs, ...[...files].filter((path) => !folders.some((folder) => isWithin(path, folder)))];
}
