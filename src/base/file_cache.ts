import { dirname } from "node:path";
import { changedMsOf, strictSignatureOf } from "./file_signature.ts";
import { attempt, decodeText, statOf, unlessMissing } from "./files.ts";
import { formatBytes, LIMITS } from "./limits.ts";

// Two quick writes often leave size and times the same, so those prove nothing until the file has been still this long.
// Deno gives the change time, which alone cannot be set back, in whole seconds.
const SETTLE_MS = 2000;

export interface Cached<T> {
  value: T;
  modifiedMs: number;
}

/** Reads a regular file that is within the size limit. */
export function readBounded(
  path: string,
  info: Deno.FileInfo = Deno.statSync(path),
  limit: number = LIMITS.fileBytes,
): Uint8Array {
  if (!info.isFile) throw new Error("it is not a regular file");
  if (info.size > limit) {
    throw new Error(`it is ${formatBytes(info.size)}, and the limit is ${formatBytes(limit)}`);
  }
  return Deno.readFileSync(path);
}

/** Undefined for a file that is missing, cannot be read or is too large. */
export function readBoundedText(path: string, limit?: number): string | undefined {
  return attempt(() => decodeText(readBounded(path, undefined, limit)));
}

/** A signature that any later change is sure to alter, if the file is old enough to have one. */
function settledSignatureOf(info: Deno.FileInfo): string | undefined {
  return Date.now() - changedMsOf(info) > SETTLE_MS ? strictSignatureOf(info) : undefined;
}

/** Remembers a value made from each file's bytes. An answer always reflects the disk, and usually costs one `stat`. */
export class FileCache<T> {
  readonly #entries = new Map<string, Cached<T> & { signature?: string }>();
  /** A `stat` that throws costs ten that succeed, so a missing file is known by the nearest folder being unchanged. */
  readonly #absences = new Map<string, { folder: string; signature?: string }>();

  constructor(
    private readonly derive: (bytes: Uint8Array, path: string) => T,
    private readonly mostBytes: number = LIMITS.fileBytes,
  ) {}

  /** Gives undefined for a missing file, and throws for one that cannot be read. */
  get(path: string): Cached<T> | undefined {
    const absence = this.#absences.get(path);
    const folder = absence && statOf(absence.folder);
    if (folder && strictSignatureOf(folder) === absence.signature) return undefined;

    const entry = unlessMissing(() => this.#read(path));
    if (entry) this.#absences.delete(path);
    else {
      let missing = path;
      while (!statOf(dirname(missing)) && dirname(missing) !== missing) missing = dirname(missing);
      // A broken link's target can appear while the link's own folder stays the same.
      const isVouchedFor = folder && absence.folder === dirname(missing) && !attempt(() => Deno.lstatSync(missing));
      const signature = isVouchedFor ? settledSignatureOf(folder) : undefined;
      this.#absences.set(path, { folder: dirname(missing), signature });
    }
    return entry;
  }

  /** What `get` last gave, with no look at the disk. */
  last(path: string): Cached<T> | undefined {
    return this.#absences.has(path) ? undefined : this.#entries.get(path);
  }

  /** Forgets every file but these. */
  retain(paths: ReadonlySet<string>): void {
    for (const known of [this.#entries, this.#absences]) {
      for (const path of known.keys()) if (!paths.has(path)) known.delete(path);
    }
  }

  #read(path: string): Cached<T> {
    const info = Deno.statSync(path);
    const known = this.#entries.get(path);
    if (known?.signature === strictSignatureOf(info)) return known;

    const signature = settledSignatureOf(info);
    const entry = {
      value: this.derive(readBounded(path, info, this.mostBytes), path),
      modifiedMs: info.mtime?.getTime() ?? 0,
      signature,
    };
    this.#entries.set(path, entry);
    return entry;
  }
}
