import { join } from "node:path";
import { attempt, namesIn } from "../../base/files.ts";
import type { Home } from "../../home/home.ts";

/** Transpiled files, and Deno's databases about them. Downloaded packages are beside these, and not among them. */
export function compiledCodeIn(home: Home): string[] {
  const folder = join(home.cache, "deno");
  return namesIn(folder).filter((name) => /^(gen$|\w+_cache_v\d+)/.test(name)).map((name) => join(folder, name));
}

/** Deno fixes a damaged database only if no other process has it open. Otherwise it hangs as it starts. */
export function discardCompiledCode(home: Home): void {
  for (const path of compiledCodeIn(home)) attempt(() => Deno.removeSync(path, { recursive: true }));
}
