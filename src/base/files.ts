import { basename, dirname, join } from "node:path";

/** Runs a file operation, and gives undefined where the path does not exist. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return undefined;
    throw error;
  }
}

/** Runs an operation whose failure, for whatever reason, the caller can do without. */
export function attempt<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

export function statOf(path: string): Deno.FileInfo | undefined {
  return attempt(() => Deno.statSync(path));
}

export function realPathOf(path: string): string | undefined {
  return attempt(() => Deno.realPathSync(path));
}

export function removeFile(path: string): void {
  unlessMissing(() => Deno.removeSync(path));
}

/** What a folder holds, or nothing if it cannot be read. */
export function namesIn(folder: string): string[] {
  return attempt(() => Array.from(Deno.readDirSync(folder), ({ name }) => name)) ?? [];
}

/** Removes anything of the wrong kind from a path that holds derived state, and gives the path back. */
export function clearWayFor(path: string, kind: "isFile" | "isDirectory" = "isFile"): string {
  const isTaken = attempt(() => Deno.lstatSync(path)) !== undefined;
  if (isTaken && !statOf(path)?.[kind]) attempt(() => Deno.removeSync(path, { recursive: kind === "isFile" }));
  return path;
}

/** Decodes UTF-8 and drops a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

export function randomHex(bytes: number): string {
  return crypto.getRandomValues(new Uint8Array(bytes)).toHex();
}

/**
 * Replaces a file so that readers see the old content or the new, never a mix. A symlink is written through, and the
 * file keeps its mode; a new file is private. `durable` also waits for the disk, which derived files can do without.
 * `onlyIf` is asked at the last instant, and its answer is the result.
 */
export function writeAtomically(
  path: string,
  content: Uint8Array | string,
  { durable = false, onlyIf = (): boolean => true } = {},
): boolean {
  const target = realPathOf(path) ?? path;
  const temporary = join(dirname(target), `.${basename(target)}.${randomHex(4)}.tmp`);
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const old = statOf(target);
  try {
    Deno.writeFileSync(temporary, bytes, { createNew: true, mode: (old?.mode ?? 0o600) & 0o777 });
    // Under sudo, the file would otherwise become root's.
    if (old && (old.uid !== Deno.uid() || old.gid !== Deno.gid())) {
      attempt(() => Deno.chownSync(temporary, old.uid, old.gid));
    }
    if (durable) {
      using file = Deno.openSync(temporary, { write: true });
      file.syncSync();
    }
    const isWanted = onlyIf();
    if (isWanted) Deno.renameSync(temporary, target);
    else Deno.removeSync(temporary);
    return isWanted;
  } catch (error) {
    attempt(() => Deno.removeSync(temporary));
    throw error;
  }
}

/** Copies a folder's files, and the folders inside it. */
export function copyFolder(from: string, to: string): void {
  Deno.mkdirSync(to, { recursive: true });
  for (const { name, isDirectory } of Deno.readDirSync(from)) {
    if (isDirectory) copyFolder(join(from, name), join(to, name));
    else Deno.writeFileSync(join(to, name), Deno.readFileSync(join(from, name)));
  }
}
