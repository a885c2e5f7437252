// Imports a server's file as its author would have run it: as the main module, and perhaps after a bundler.
import type { LoadHookSync } from "node:module";
import { pathToFileURL } from "node:url";
import { loadRevealed } from "../libraries/addresses.ts";
import { canUseLoadHook, importWithHook } from "../load_hook.ts";

export async function importAsMain(path: string): Promise<void> {
  const main = pathToFileURL(path).href;
  const load: LoadHookSync = (url, context, next) => {
    if (/^file:.*\.json$/.test(url) && !context.importAttributes.type) {
      return { format: "module", source: asModule(Deno.readTextFileSync(new URL(url))), shortCircuit: true };
    }
    const loaded = loadRevealed(url, context, next);
    if (url !== main) return loaded;
    return { ...loaded, source: String(loaded.source).replace(/^\uFEFF?(#!.*\r?\n)?/, "$&import.meta.main = true;") };
  };
  await (canUseLoadHook() ? importWithHook(main, load) : import(main));
}

/** For `import { version } from "./package.json"`. */
function asModule(json: string): string {
  const names = Object.keys(Object(JSON.parse(json))).filter((name) => name !== "default");
  const fields = names.map((name) => JSON.stringify(name))
    .map((name, index) => `const field${index} = data[${name}]; export { field${index} as ${name} };`);
  return [`const data = JSON.parse(${JSON.stringify(json)}); export default data;`, ...fields].join("\n");
}
