import assert from "node:assert/strict";
import { readList } from "../../sdk/typescript/catalog.ts";
import { pointerPath, snapshotPath } from "../../src/catalog/locations.ts";
import { CatalogPublisher } from "../../src/catalog/publisher.ts";
import { EMPTY_CATALOG } from "../../src/catalog/types.ts";
import { Home } from "../../src/home/home.ts";
import { publishedIn } from "../stress/support/observe.ts";
import { sandboxTest } from "../support/sandbox.ts";

/** Acts once a reader has a segment's name, and before it opens the segment. */
function afterNextReadOf(pointer, action) {
  const { readTextFileSync } = Deno;
  Deno.readTextFileSync = (path) => {
    const text = readTextFileSync(path);
    if (path !== pointer) return text;
    Deno.readTextFileSync = readTextFileSync;
    action();
    return text;
  };
}

for (const [who, read] of Object.entries({ "the program": publishedIn, "the TypeScript SDK": readList })) {
  sandboxTest(`${who} follows a list that moves as it is opened, and takes no older snapshot`, (box) => {
    const home = new Home(box.home);
    home.create();
    const publisher = new CatalogPublisher(home, assert.fail, 0);
    box.defer(() => publisher.close());
    const publish = (id, size) => {
      const blank = { name: "", inputSchema: "{}", lastModified: 0, source: "", binding: "" };
      publisher.publish({ ...EMPTY_CATALOG, tools: [{ ...blank, id, description: " ".repeat(size) }] });
    };
    publish("small", 1);
    const older = Deno.readFileSync(snapshotPath(home));
    afterNextReadOf(pointerPath(home), () => {
      publish("large", 300_000);
      Deno.writeFileSync(snapshotPath(home), older);
    });
    assert.equal(read(box.home).tools[0].id, "large");
  });
}
