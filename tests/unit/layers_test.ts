import assert from "node:assert/strict";
import { dirname, join, relative, resolve } from "node:path";
import { REPO } from "../support/program.ts";

const files = ["ffi", "sdk", "src"].flatMap(function list(path) {
  const absolute = resolve(REPO, path);
  if (!Deno.statSync(absolute).isDirectory) return /\.tsx?$/.test(path) ? [absolute] : [];
  return [...Deno.readDirSync(absolute)].flatMap(({ name }) => list(join(absolute, name)));
});

/** Imports of types and dynamic imports count too: a reader has to follow them all the same. */
function importsOf(file) {
  const specifiers = Deno.readTextFileSync(file).matchAll(/(?:from |import\(|^import )"(\.\.?\/[^"]+)"/gm);
  return [...specifiers].map(([, specifier]) => resolve(dirname(file), specifier));
}

Deno.test("each folder imports only from those above it in the architecture page's table", () => {
  const page = Deno.readTextFileSync(join(REPO, "docs", "architecture.md"));
  const layers = [...page.matchAll(/^\| `([\w/]+\/)` /gm)].map(([, folder]) => folder);
  const layerOf = (path) => layers.findIndex((folder) => relative(REPO, path).startsWith(folder));
  assert.ok(files.length > 50);

  for (const file of files) {
    assert.notEqual(layerOf(file), -1, `${file} is in no folder of the table`);
    for (const imported of importsOf(file)) {
      assert.ok(layerOf(imported) <= layerOf(file), `${file} imports ${imported}`);
    }
  }
});

Deno.test("no file imports itself by way of others", () => {
  const unvisited = new Set(files);
  const circles = [];
  function visit(file, trail) {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file]);
    if (unvisited.delete(file)) { for (const imported of importsOf(file)) visit(imported, [...trail, file]); }
  }
  for (const file of files) visit(file, []);
  assert.deepEqual(circles.map((circle) => circle.map((file) => relative(REPO, file)).join(" > ")), []);
});
