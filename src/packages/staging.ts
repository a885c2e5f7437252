// Changes a package's folder all at once. The folder as it will be, with the user's own files in it, is built out of
// the daemon's sight and then takes the old one's place. So whatever a killed command leaves here can be thrown away.
import { basename, dirname, join } from "node:path";
import { exchangePaths } from "../../ffi/exchange.ts";
import { statOf, unlessMissing } from "../base/files.ts";
import { UserError } from "../base/problem.ts";

/** Within the tools folder, as a rename cannot leave its disk, and tools find packages by looking upwards. */
const STAGING = ".mcp-staging";
const PREVIOUS = "previous.";
const LOCK = "lock";

export class Staging implements Disposable {
  /** Where to build the folder. */
  readonly folder: string;
  readonly #area: string;
  /** Two homes may share a tools folder, and each has its own lock on packages. */
  readonly #lock: Deno.FsFile;

  constructor(private readonly target: string) {
    this.#area = join(dirname(target), STAGING);
    this.folder = join(this.#area, `next.${basename(target)}`);
    Deno.mkdirSync(this.#area, { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(join(this.#area, ".gitignore"), "*\n");
    this.#lock = Deno.openSync(join(this.#area, LOCK), { write: true, create: true });
    if (this.#lock.tryLockSync(true)) return;
    throw new UserError(`Another command is changing the packages in ${dirname(target)}. Try again when it has ended.`);
  }

  /** Brings files over from the old folder, where they also stay. */
  keep(places: string[]): void {
    for (const place of places) {
      const [from, to] = [join(this.target, place), join(this.folder, place)];
      const { isDirectory, isSymlink } = Deno.lstatSync(from);
      this.#makeFolder(isDirectory ? place : dirname(place));
      if (isSymlink) Deno.symlinkSync(Deno.readLinkSync(from), to, { type: statOf(from)?.isFile ? "file" : "dir" });
      else if (!isDirectory) linkOrCopy(from, to);
    }
  }

  removeTarget(): void {
    Deno.renameSync(this.target, this.folder);
  }

  /** Puts the new folder in the old one's place. */
  commit(): void {
    if (!statOf(this.target)) return Deno.renameSync(this.folder, this.target);
    if (exchangePaths(this.folder, this.target)) return;
    // Between the first two of these there is no package. `clearStaging` then puts the old one back.
    const previous = join(this.#area, `${PREVIOUS}${basename(this.target)}`);
    Deno.renameSync(this.target, previous);
    Deno.renameSync(this.folder, this.target);
    Deno.renameSync(previous, this.folder);
  }

  [Symbol.dispose](): void {
    this.#lock.close();
    clearStaging(dirname(this.target));
  }

  /** With the old folder's mode: a private one stays private. */
  #makeFolder(place: string): void {
    if (statOf(join(this.folder, place))) return;
    if (place !== ".") this.#makeFolder(dirname(place));
    Deno.mkdirSync(join(this.folder, place), { mode: (Deno.statSync(join(this.target, place)).mode ?? 0) | 0o700 });
  }
}

/** A hard link is the same file, with its times and whoever has it open. Not every disk has them. */
function linkOrCopy(from: string, to: string): void {
  try {
    Deno.linkSync(from, to);
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) throw error;
    Deno.copyFileSync(from, to);
  }
}

/** Ends a change, whether it was finished or its process was killed. */
export function clearStaging(toolsDir: string): void {
  const area = join(toolsDir, STAGING);
  if (isInUse(area)) return;
  for (const { name } of unlessMissing(() => [...Deno.readDirSync(area)]) ?? []) {
    if (!name.startsWith(PREVIOUS)) continue;
    const target = join(toolsDir, name.slice(PREVIOUS.length));
    if (!statOf(target)) Deno.renameSync(join(area, name), target);
  }
  unlessMissing(() => Deno.removeSync(area, { recursive: true }));
}

function isInUse(area: string): boolean {
  using lock = unlessMissing(() => Deno.openSync(join(area, LOCK)));
  return lock !== undefined && !lock.tryLockSync(false);
}
