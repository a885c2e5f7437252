import assert from "node:assert/strict";
import { join } from "node:path";
import { FileCache } from "../../src/base/file_cache.ts";
import { decodeText } from "../../src/base/files.ts";

Deno.test("a file that was long missing is seen the moment it appears, through a link too", (context) => {
  const root = Deno.makeTempDirSync();
  const [plain, link, target] = ["a/plain", "b/link", "c/target"].map((name) => join(root, name));
  for (const name of "abc") Deno.mkdirSync(join(root, name));
  Deno.symlinkSync(target, link);
  const [deep, beyondLink] = ["a/x/y/deep", "b/folder/beyond"].map((name) => join(root, name));
  Deno.symlinkSync(join(root, "c", "folder"), join(root, "b", "folder"));
  const paths = [plain, link, deep, beyondLink];
  const cache = new FileCache(decodeText);

  // Asked a minute from now, when the folders have been still for long enough to be trusted.
  const { now } = Date;
  const made = Deno.statSync(join(root, "b")).ctime.getTime();
  Date.now = () => now() + 60_000;
  for (const path of [...paths, ...paths, ...paths]) assert.equal(cache.get(path), undefined);
  Date.now = now;
  // Past one tick of the file system's clock.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, made + 20 - now());

  for (const folder of ["a/x/y", "c/folder"]) Deno.mkdirSync(join(root, folder), { recursive: true });
  for (const path of [plain, target, deep, beyondLink]) Deno.writeTextFileSync(path, context.name);
  assert.deepEqual(paths.map((path) => cache.get(path)?.value), paths.map(() => context.name));
  Deno.removeSync(root, { recursive: true });
});
