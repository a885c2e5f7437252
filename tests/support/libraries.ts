import { join } from "node:path";

/** Gives the sandbox's tools folder the project's own copies of these packages, as `npm install` would. */
export function haveLibraries(box, ...names) {
  const folder = join(box.tools, "node_modules");
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of names) {
    const source = Deno.realPathSync(join(import.meta.dirname, "..", "..", "node_modules", name));
    new Deno.Command("cp", { args: ["-R", source, join(folder, name)] }).outputSync();
  }
}
