import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { findChanges } from "../../src/packages/changes.ts";
import { clearStaging, Staging } from "../../src/packages/staging.ts";
import { contentsOf, manifestFor } from "../support/packages.ts";

const MANIFEST = manifestFor({ "tools/code.ts": "old", "tools/data.txt": "old" });

function save(folder, files) {
  for (const [place, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(folder, place)), { recursive: true });
    // As editors do: the name then leads to another file.
    Deno.writeTextFileSync(join(folder, "temporary"), text);
    Deno.renameSync(join(folder, "temporary"), join(folder, place));
  }
}

function toolsFolderTest(name, body) {
  Deno.test(name, () => {
    using folder = new DisposableStack();
    const tools = folder.adopt(Deno.makeTempDirSync(), (path) => Deno.removeSync(path, { recursive: true }));
    const kit = join(tools, "kit");
    save(kit, { "code.ts": "old", "data.txt": "old", ".mcp-package.json": JSON.stringify(MANIFEST) });
    body(tools, kit);
  });
}

const plainly = (contents) => JSON.parse(JSON.stringify(contents).replace(/displaced-\w{8}/g, "displaced"));

toolsFolderTest("what happens to the user's files during an upgrade is not undone by it", (tools, kit) => {
  save(kit, { still: "1", appended: "1", replaced: "1", deleted: "1", "moved/from": "1", early: "1" });
  {
    using staging = new Staging(kit);
    staging.startAfresh();
    save(staging.folder, { "code.ts": "new", "data.txt": "new", "brought": "new" });
    const { added } = findChanges(kit, MANIFEST);
    Deno.removeSync(join(kit, "early"));
    staging.keep(added);
    Deno.writeTextFileSync(join(kit, "appended"), "2", { append: true });
    save(kit, { replaced: "2", "notes/1.txt": "2", "data.txt": "edited", "brought/inside": "2" });
    Deno.removeSync(join(kit, "deleted"));
    Deno.renameSync(join(kit, "moved", "from"), join(kit, "moved", "to"));
    staging.commit();
  }
  assert.deepEqual(plainly(contentsOf(tools)), {
    "kit/code.ts": "new",
    "kit/data.txt": "new",
    "kit/data.txt.displaced": "edited",
    "kit/brought": "new",
    "kit/brought.displaced": "2",
    "kit/still": "1",
    "kit/appended": "12",
    "kit/replaced": "2",
    "kit/notes/1.txt": "2",
    "kit/moved/to": "1",
  });
});

toolsFolderTest("after a kill, the user's files are taken out of the replaced folder", (tools, kit) => {
  save(kit, { linked: "1", late: "1" });
  const previous = join(tools, ".mcp-staging", "previous.kit");
  Deno.mkdirSync(dirname(previous));
  Deno.renameSync(kit, previous);
  save(kit, { "code.ts": "new" });
  Deno.linkSync(join(previous, "linked"), join(kit, "linked"));
  clearStaging(tools);
  assert.deepEqual(contentsOf(tools), { "kit/code.ts": "new", "kit/linked": "1", "kit/late": "1" });
});
