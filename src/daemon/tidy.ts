// What would otherwise pile up in cache/ and run/ over a year.
import { join } from "node:path";
import { attempt, namesIn, statOf } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { snapshotPath } from "../catalog/locations.ts";
import { readSnapshot } from "../catalog/reader.ts";
import type { Home } from "../home/home.ts";
import { compiledCodeIn, discardCompiledCode } from "../runtimes/deno/compiled_code.ts";

/** No write takes this long, so a temporary file of this age belongs to a process that was killed. */
const ABANDONED_MS = 60_000;

export function tidy(home: Home): void {
  for (const path of [home.cache, home.run].flatMap((folder) => pathsIn(folder, /^\..+\.tmp$/))) {
    const modified = attempt(() => Deno.lstatSync(path).mtime);
    if (modified && Date.now() - modified.getTime() > ABANDONED_MS) attempt(() => Deno.removeSync(path));
  }
  // Deno keeps an entry for every path that it has ever loaded.
  if (sizeOf(compiledCodeIn(home)) > LIMITS.compiledCodeBytes) discardCompiledCode(home);
}

/** Whatever spoiled the snapshot has probably been at the files beside it, whose damage is slower to show. */
export function distrustDamagedCache(home: Home): void {
  if (statOf(snapshotPath(home)) && !readSnapshot(home)) discardCompiledCode(home);
}

function pathsIn(folder: string, pattern: RegExp = /./): string[] {
  return namesIn(folder).filter((name) => pattern.test(name)).map((name) => join(folder, name));
}

function sizeOf(paths: string[]): number {
  return paths.reduce((total, path) => {
    const info = attempt(() => Deno.lstatSync(path));
    return total + (info?.blocks ? info.blocks * 512 : info?.size ?? 0) +
      (info?.isDirectory ? sizeOf(pathsIn(path)) : 0);
  }, 0);
}
