import assert from "node:assert/strict";
import { join } from "node:path";
import { REPO } from "../support/program.ts";

/** The first major version of each action that runs on Node 24. GitHub has dropped Node 20, and actionlint is silent. */
const ON_NODE_24 = {
  "actions/checkout": 5,
  "actions/download-artifact": 7,
  "actions/upload-artifact": 6,
  "denoland/setup-deno": 2,
  "mamba-org/setup-micromamba": 3,
};

Deno.test("the workflows use only actions that GitHub still runs", () => {
  const folder = join(REPO, ".github/workflows");
  const text = [...Deno.readDirSync(folder)].map(({ name }) => Deno.readTextFileSync(join(folder, name))).join("");
  const used = [...text.matchAll(/uses: (\S+)@v?(\S+)/g)];
  assert.deepEqual([...new Set(used.map(([, name]) => name))].sort(), Object.keys(ON_NODE_24));
  for (const [line, name, version] of used) assert.ok(parseInt(version) >= ON_NODE_24[name], line);
});
