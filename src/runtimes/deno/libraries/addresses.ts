// Finds the schema that an address names, in a file that has loaded.
import process from "node:process";
import { pathToFileURL } from "node:url";
import type { SchemaAddress } from "../marks.ts";

export const TOOL_OPTIONS = Symbol.for("mcp_sdk.tool");
const READ_VARIABLE = "mcp_sdk read variable";

export type Exports = Record<string, unknown>;

export async function findSchema({ file, name, isPrivate, path }: SchemaAddress, own: Exports): Promise<unknown> {
  const exports: Exports = file === undefined ? own : await import(pathToFileURL(file).href);
  const start = isPrivate ? (exports[READ_VARIABLE] as (name: string) => unknown)(name) : exports[name];
  return path.reduce((value, key) => value?.[key], Object(start)[TOOL_OPTIONS] ?? start);
}

/** A compiled binary gives a hook TypeScript, and does not compile what the hook gives back. */
export function canRevealVariables(): boolean {
  return !Deno.build.standalone;
}

/**
 * `z.infer<typeof Input>` often names a variable that its file does not export. From now on, each local file that
 * this process loads gains a last line that reads its variables. That slows loading, so only such files ask for it.
 */
export function revealVariables(): void {
  process.getBuiltinModule("node:module").registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      const isLocal = /^file:.*\.m?[jt]s(\?|$)/.test(url) && !url.includes("/node_modules/");
      if (!isLocal || typeof loaded.source !== "string" || loaded.format === "commonjs") return loaded;
      const reader = `const mcp$read = (mcp$name) => eval(mcp$name); export { mcp$read as "${READ_VARIABLE}" };`;
      return { ...loaded, source: `${loaded.source}\n;${reader}` };
    },
  });
}
