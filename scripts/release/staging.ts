// A binary is compiled from a copy of dist/ away from the checkout, so that none of the project's own dependencies or
// settings can get into it.
import { join } from "node:path";
import { copyFolder } from "../../src/base/files.ts";

const DIST = join(import.meta.dirname!, "..", "..", "dist");

export function stage(folder: string): void {
  copyFolder(DIST, folder);
  // With this, and "nodeModulesDir": "manual", the binary looks for packages beside the tools, not only in itself.
  Deno.mkdirSync(join(folder, "node_modules"));
}

/** The files in a folder, by their paths from it, with forward slashes. */
export function filesOf(folder: string, prefix = ""): Map<string, Uint8Array> {
  return new Map(
    [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }): [string, Uint8Array][] =>
      isDirectory
        ? [...filesOf(join(folder, name), `${prefix}${name}/`)]
        : [[`${prefix}${name}`, Deno.readFileSync(join(folder, name))]]
    ),
  );
}
