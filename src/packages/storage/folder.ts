// A registry in a folder, which may be on a shared drive.
import { basename, dirname, join } from "node:path";
import { attempt, randomHex, statOf, unlessMissing } from "../../base/files.ts";
import { UserError } from "../../base/problem.ts";
import { expandPath } from "../../home/home.ts";
import { checkSize } from "../limits.ts";
import type { OnProgress, Storage } from "./storage.ts";

const CHUNK_BYTES = 1024 * 1024;

export function openStorage(destination: string): Storage {
  const root = expandPath(destination);
  if (statOf(root)?.isDirectory === false) throw new UserError(`${root} is not a folder, so it cannot be a registry.`);
  const namesIn = (folder: string): string[] =>
    unlessMissing(() => [...Deno.readDirSync(join(root, folder))].map(({ name }) => `${folder}/${name}`)) ?? [];

  return {
    locate: (key) => join(root, key),

    list(name): Promise<string[]> {
      if (!statOf(root)) throw new UserError(`The folder ${root} does not exist. Check --from.`);
      // Someone else's push in progress need not be readable.
      return Promise.resolve(namesIn(name).filter((key) => !basename(key).startsWith(".")).flatMap(namesIn));
    },

    async read(key, onProgress): Promise<Uint8Array> {
      const path = join(root, key);
      const { size, isFile } = await Deno.stat(path);
      if (!isFile) throw new UserError(`${path} is not a file.`);
      checkSize(path, size);
      using file = await Deno.open(path);
      const bytes = new Uint8Array(size);
      return bytes.subarray(0, await transfer(bytes, (chunk) => file.read(chunk), onProgress));
    },

    // Renaming a file would replace another, and not every drive has hard links. But no system renames a folder onto
    // one that has a file in it.
    async create(key, bytes, onProgress): Promise<boolean> {
      const path = join(root, key);
      if (statOf(path)) return false;
      const draft = join(dirname(dirname(path)), `.${randomHex(8)}.tmp`);
      try {
        Deno.mkdirSync(draft, { recursive: true });
        await writeDurably(join(draft, basename(path)), bytes, onProgress);
        Deno.renameSync(draft, dirname(path));
        return true;
      } catch (error) {
        attempt(() => Deno.removeSync(draft, { recursive: true }));
        if (statOf(path)) return false;
        throw error;
      }
    },
  };
}

async function writeDurably(path: string, bytes: Uint8Array, onProgress: OnProgress): Promise<void> {
  using file = await Deno.open(path, { write: true, createNew: true });
  await transfer(bytes, (chunk) => file.write(chunk), onProgress);
  await file.sync();
}

/** Gives the count of bytes moved, which falls short only if a file ends early. */
async function transfer(
  bytes: Uint8Array,
  move: (chunk: Uint8Array) => Promise<number | null>,
  onProgress: OnProgress,
): Promise<number> {
  let done = 0;
  while (done < bytes.length) {
    const moved = await move(bytes.subarray(done, done + CHUNK_BYTES));
    if (moved === null) break;
    onProgress(done += moved, bytes.length);
  }
  return done;
}
