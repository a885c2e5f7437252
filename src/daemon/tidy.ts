// What would otherwise pile up in cache/ and run/ over a year.
import { join } from "node:path";
import { attempt, namesIn } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import type { Home } from "../home/home.ts";

/** No write takes this long, so a temporary file of this age belongs to a process that was killed. */
const ABANDONED_MS = 60_000;
/** In Deno's folder: transpiled files, and its databases about them. Downloaded packages are beside these, and stay. */
const COMPILED_CODE = /^(gen$|\w+_cache_v\d+)/;

export function tidy(home: Home): void {
  for (const path of [home.cache, home.run].flatMap((folder) => pathsIn(folder, /^\..+\.tmp$/))) {
    const modified = attempt(() => Deno.lstatSync(path).mtime);
    if (modified && Date.now() - modified.getTime() > ABANDONED_MS) remove(path);
  }
  // Deno keeps an entry for every path that it has ever loaded.
  const compiled = pathsIn(join(home.cache, "deno"), COMPILED_CODE);
  if (sizeOf(compiled) > LIMITS.compiledCodeBytes) compiled.forEach(remove);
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

function remove(path: string): void {
  attempt(() => Deno.removeSync(path, { recursive: true }));
}
