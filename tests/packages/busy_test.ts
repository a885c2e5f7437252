import assert from "node:assert/strict";
import { join } from "node:path";
import { namesIn } from "../../src/base/files.ts";
import { savePackage } from "../support/packages.ts";
import { sandboxTest } from "../support/sandbox.ts";

const NOTE_TAKER = `/** Writes notes beside itself. @mcpTool */
export async function note(first: number, count: number): Promise<void> {
  for (let number = first; number < first + count; number++) {
    Deno.writeTextFileSync(\`\${import.meta.dirname}/notes/\${number}.txt\`, String(number));
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
}`;

sandboxTest("a tool that writes beside itself loses nothing to upgrades", async (sandbox) => {
  const versions = [];
  for (const version of ["1.0.0", "2.0.0"]) {
    versions.push(await savePackage(sandbox, { "tools/tool_note.ts": NOTE_TAKER }, { version }));
  }
  await sandbox.ok("package", "install", versions[0], "--yes");
  sandbox.save("kit/notes/0.txt", "0");
  const client = await sandbox.connect();

  let [written, isUpgrading] = [1, true];
  const writing = (async () => {
    for (; isUpgrading; written += 50) await client.call("note", { first: written, count: 50 });
  })();
  for (let round = 1; round <= 4; round++) await sandbox.ok("package", "install", versions[round % 2], "--yes");
  isUpgrading = false;
  await writing;

  const found = new Set(namesIn(join(sandbox.tools, "kit", "notes")));
  assert.deepEqual(Array.from({ length: written }, (_, number) => `${number}.txt`).filter((n) => !found.has(n)), []);
  assert.equal(found.size, written);
  assert.deepEqual(namesIn(sandbox.tools), ["kit"]);
});
