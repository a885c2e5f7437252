import assert from "node:assert/strict";
import { dirname, join, relative, resolve } from "node:path";
import { REPO } from "../support/program.ts";

Deno.test("each folder imports only from those above it in the architecture page's table", () => {
  const page = Deno.readTextFileSync(join(REPO, "docs", "architecture.md"));
  const layers = [...page.matchAll(/^\| `([\w/]+\/)` /gm)].map(([, folder]) => folder);
  const layerOf = (path) => layers.findIndex((folder) => relative(REPO, path).startsWith(folder));
  const files = ["ffi", "sdk", "src"].flatMap(function list(path) {
    const absolute = resolve(REPO, path);
    if (!Deno.statSync(absolute).isDirectory) return path.endsWith(".ts") ? [absolute] : [];
    return [...Deno.readDirSync(absolute)].flatMap(({ name }) => list(join(absolute, name)));
  });
  assert.ok(files.length > 50);

  for (const file of files) {
    assert.notEqual(layerOf(file), -1, `${file} is in no folder of the table`);
    for (const [, specifier] of Deno.readTextFileSync(file).matchAll(/(?:from |import\()"(\.\.?\/[^"]+)"/g)) {
      assert.ok(layerOf(resolve(dirname(file), specifier)) <= layerOf(file), `${file} imports ${specifier}`);
    }
  }
});
