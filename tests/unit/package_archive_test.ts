import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { UserError } from "../../src/base/problem.ts";
import { readArchive, writeArchive } from "../../src/packages/archive.ts";
import { archiveOf, manifestFor } from "../support/packages.ts";

const FILES = { "tools/tool_a.ts": "// a\n", "tools/lib/日本語 näme.ts": "// b\n", "tools/empty.txt": "" };

async function assertRefused(archive, pattern) {
  await assert.rejects(readArchive(await archive, "kit.tgz"), (error) => {
    assert.ok(error instanceof UserError, error.stack);
    assert.match(error.message, /^Refusing kit\.tgz: /);
    assert.match(error.message, pattern);
    return true;
  });
}

Deno.test("an archive comes back as it was written, and its bytes never change", async () => {
  const files = { ...FILES, [`tools/${"long ".repeat(40)}.txt`]: "long" };
  const read = await readArchive(await archiveOf(files, { headers: [{ name: "tools/", type: "directory" }] }), "");
  const written = await writeArchive(read);
  const { files: again } = await readArchive(written, "");
  assert.deepEqual(Object.fromEntries(again.map(({ path, bytes }) => [path, new TextDecoder().decode(bytes)])), files);
  // If a new release of a library changes this, a package that is packed again no longer matches the published one.
  assert.equal(createHash("sha256").update(written).digest("hex").slice(0, 16), "925e72617327c378");
});

Deno.test("entries may start with ./, as `tar -C folder .` writes them", async () => {
  const dotted = Object.fromEntries(Object.entries(FILES).map(([path, text]) => [`./${path}`, text]));
  const archive = await archiveOf(dotted, {
    manifest: manifestFor(FILES),
    headers: [{ name: "./", type: "directory" }],
  });
  assert.deepEqual((await readArchive(archive, "")).files.map(({ path }) => path), Object.keys(FILES));
});

Deno.test("a path outside the folder, or one that some system cannot hold, is refused", async () => {
  const cases = {
    "../tool_x.ts": /leads outside/,
    "/tmp/tool_x.ts": /leads outside/,
    "tools/../../tool_x.ts": /leads outside/,
    "tools/a\\..\\..\\x.ts": /not every system/,
    "tools/C:x.ts": /not every system/,
    "tools/nul.ts": /not every system/,
    "tools//x.ts": /not every system/,
    "tools/a\nb.ts": /not every system/,
    "tools/.env": /hidden/,
    "skills/a/prod.env": /secrets/,
    "tools/.mcp-package.json": /hidden/,
    "tools/Node_Modules/x/index.js": /one machine/,
    "config.json": /is not in tools\//,
    "skills/SKILL.md": /is not in tools\//,
    "tools/TOOL_A.ts": /each other's way/,
    "tools/LIB/x.ts": /each other's way/,
    "tools/tool_a.ts/x.ts": /each other's way/,
    [`tools/${"é".repeat(200)}`]: /too long/,
  };
  for (const [path, pattern] of Object.entries(cases)) {
    await assertRefused(archiveOf({ ...FILES, [path]: "" }), pattern);
  }
});

Deno.test("links and other odd entries are refused", async () => {
  const having = (header) => archiveOf(FILES, { headers: [header] });
  await assertRefused(having({ name: "tools/x", type: "symlink", linkname: "tool_a.ts" }), /"tools\/x" is a link/);
  await assertRefused(having({ name: "tools/x", type: "link", linkname: "tools/tool_a.ts" }), /is a link/);
  await assertRefused(having({ name: "tools/x", type: "fifo" }), /not a regular file/);
  await assertRefused(having({ name: "../up/", type: "directory" }), /leads outside/);
  await assertRefused(having({ name: "tools/tool_a.ts" }), /twice/);
  await assertRefused(having({ name: "tools/tool_extra.ts" }), /not in its manifest/);
});

Deno.test("an archive that differs from its manifest is refused", async () => {
  const saying = (overrides) => archiveOf(FILES, { manifest: manifestFor(FILES, overrides) });
  const manifest = manifestFor(FILES);
  await assertRefused(
    archiveOf({ ...FILES, "tools/tool_a.ts": "// z\n" }, { manifest }),
    /tool_a\.ts" does not have the hash/,
  );
  await assertRefused(archiveOf({}, { manifest }), /but missing/);
  await assertRefused(archiveOf({}, { manifest: [] }), /not a JSON object/);
  await assertRefused(saying({ format: 2 }), /format 2.*Upgrade mcp-discovery/);
  await assertRefused(saying({ tools: 3 }), /tools: wanted/);
  for (const name of ["../x", ".git", "node_modules", "conda-meta", "Kit", ""]) {
    await assertRefused(saying({ name }), /not a valid name/);
  }
  for (const version of ["1.0", "v1.0.0", "1.0.0+a", "../1.0.0"]) {
    await assertRefused(saying({ version }), /not a version/);
  }
  assert.equal((await readArchive(await saying({ added_later: true }), "")).manifest.name, "kit");
});

Deno.test("an archive cut short anywhere is refused", async () => {
  const archive = await archiveOf(FILES);
  for (let length = 0; length < archive.length; length++) {
    await assertRefused(archive.subarray(0, length), /truncated/);
  }
  const tar = gunzipSync(archive);
  for (let length = 0; length < tar.length - 1024; length += 100) {
    await assertRefused(gzipSync(tar.subarray(0, length)), /truncated|missing|has no manifest/);
  }
});

Deno.test("a changed byte is refused, or changes no file", async () => {
  const tar = gunzipSync(await archiveOf(FILES));
  const position = fc.nat(tar.length - 1);
  await fc.assert(
    fc.asyncProperty(position, fc.nat(255), async (index, byte) => {
      const read = await readArchive(gzipSync(tar.with(index, byte)), "").catch((error) => {
        if (!(error instanceof UserError)) throw error;
      });
      if (read) assert.deepEqual(read.files.map(({ bytes }) => new TextDecoder().decode(bytes)), Object.values(FILES));
    }),
    { seed: 8, numRuns: 200 },
  );
});

Deno.test("an archive past a limit is refused", async () => {
  // Gzip members follow one another, so this is 4 GiB of zeros in 4 MB.
  const member = gzipSync(new Uint8Array(1024 * 1024));
  await assertRefused(new Blob(Array(4096).fill(member)).bytes(), /unpacked, it is larger than 100 MiB/);
  const headers = Array.from({ length: 10_001 }, (_, index) => ({ name: `tools/${index}` }));
  await assertRefused(archiveOf({}, { headers }), /more than 10000 files/);
});
