import { unlessMissing } from "./files.ts";
import { formatBytes, LIMITS } from "./limits.ts";

// Two quick writes often leave size and times the same, so those prove nothing until the file has been still this long.
const SETTLE_MS = 2000;

export interface Cached<T> {
  value: T;
  modifiedMs: number;
}

/** Reads a regular file that is within the size limit. */
export function readBounded(path: string, info: Deno.FileInfo = Deno.statSync(path)): Uint8Array {
  if (!info.isFile) throw new Error("it is not a regular file");
  if (info.size > LIMITS.fileBytes) {
    throw new Error(`it is ${formatBytes(info.size)}, and the limit is ${formatBytes(LIMITS.fileBytes)}`);
  }
  return Deno.readFileSync(path);
}

/** Remembers a value made from each file's bytes. An answer always reflects the disk, and usually costs one `stat`. */
export class FileCache<T> {
  readonly #entries = new Map<string, Cached<T> & { signature: string; settled: boolean }>();

  constructor(private readonly derive: (bytes: Uint8Array, path: string) => T) {}

  /** Gives undefined for a missing file, and throws for one that cannot be read. */
  get(path: string): Cached<T> | undefined {
    return unlessMissing(() => {
      const info = Deno.statSync(path);
      const modifiedMs = info.mtime?.getTime() ?? 0;
      const changedMs = info.ctime?.getTime() ?? modifiedMs;
      const signature = `${info.ino}:${info.size}:${modifiedMs}:${changedMs}`;
      const known = this.#entries.get(path);
      if (known?.settled && known.signature === signature) return known;

      const settled = Date.now() - changedMs > SETTLE_MS;
      const entry = { value: this.derive(readBounded(path, info), path), modifiedMs, signature, settled };
      this.#entries.set(path, entry);
      return entry;
    });
  }

  /** Forgets every file but these. */
  retain(paths: ReadonlySet<string>): void {
    for (const path of this.#entries.keys()) if (!paths.has(path)) this.#entries.delete(path);
  }
}
