// What one `PathWatcher` wants to hear of, and where that is now.
import { basename, dirname, join } from "node:path";
import { namesIn, realPathOf, statOf } from "../base/files.ts";
import { Stamps } from "../base/stamps.ts";

export interface WatchTargets {
  /** Folders in which any entry matters, the most urgent first. They need not exist yet. */
  folders?: Iterable<string>;
  /** Single entries that matter. They need not exist yet. A file that its writer keeps open belongs here. */
  paths?: Iterable<string>;
}

/** What a piece of work has read, to be watched for changes. */
export type WatchLists = Record<keyof WatchTargets, string[]>;

export interface WatchOptions {
  /** `paths` are those of the event that matter, if there was one. */
  onChange(paths?: string[]): void;
  /** Entries of the watched folders that never matter. */
  ignores?(path: string): boolean;
  /** Told why, when the system cannot watch and `onChange` is called every second instead; then undefined. */
  onPolling?(error: unknown): void;
  /** A target folder of our own, where a file may be made to learn whether events arrive. */
  probeFolder?: string;
}

export class Interest {
  targets: Required<WatchTargets> = { folders: [], paths: [] };
  /** The real paths of the target folders that exist. */
  folders = new Set<string>();
  entries = new Set<string>();
  /** Each folder whose events it needs, with what tells it from another folder later made at the same path. */
  needed = new Map<string, string>();
  isClosed = false;
  readonly #stamps = new Stamps();

  constructor(readonly options: WatchOptions) {}

  /** Finds where its targets are now. */
  locate(): void {
    const { folders, paths } = this.targets;
    this.folders = new Set([...folders].map(realPathOf).filter((folder) => folder !== undefined));
    this.entries = new Set([...folders, ...paths].map(firstStepTowards));
    this.needed = new Map();
    for (const folder of new Set([...this.folders, ...this.entries.values().map((entry) => dirname(entry))])) {
      const info = statOf(folder);
      if (info?.isDirectory) this.needed.set(folder, `${info.ino}:${info.birthtime?.getTime()}`);
    }
  }

  matters(path: string): boolean {
    return this.entries.has(path) || (this.folders.has(dirname(path)) && !this.options.ignores?.(path));
  }

  /**
   * Whether anything has changed that no event would tell of, since this was last asked. The times of watched folders
   * count too, since Deno drops the event of a new link that leads out of all watched folders.
   */
  hasChangedUnheard(isWatched: (folder: string) => boolean): boolean {
    const unwatched = [...this.folders].filter((folder) => !isWatched(folder));
    return this.#stamps.haveChanged([
      ...this.folders,
      ...this.entries.values().filter((entry) => !isWatched(dirname(entry))),
      ...unwatched.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
        .filter((path) => this.matters(path)),
    ]);
  }
}

/** The entry, in the nearest folder that exists, that is the path or leads to it. */
function firstStepTowards(path: string): string {
  const parent = dirname(path);
  if (parent === path) return path;
  const realParent = realPathOf(parent);
  return realParent === undefined ? firstStepTowards(parent) : join(realParent, basename(path));
}
