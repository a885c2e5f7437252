// File events are only hints: this says "look again", never what changed.
//
// Each folder gets a watch of its own. A recursive watch would descend into node_modules, and not into symlinked
// folders. Deno counts watches by path across the process, so a stale one can mask a new one: PathWatchers that
// may have a folder in common must share one SystemWatch.
import { basename, dirname, join } from "node:path";
import { attempt, realPathOf, statOf } from "./files.ts";

// Deno drops an event whose path resolves outside the watched folders, which hides every new symlink. All paths
// resolve inside the root, and inotify reports only the root's own entries, so watching it costs nothing.
const CATCH_ALL = Deno.build.os === "linux" ? ["/"] : [];
const POLL_MS = 1000;

export interface WatchTargets {
  /** Folders in which any entry matters. They need not exist yet. */
  folders?: Iterable<string>;
  /** Single entries that matter. They need not exist yet. */
  paths?: Iterable<string>;
}

export interface WatchOptions {
  /** `paths` are those of the event that matter, if there was one. */
  onChange(paths?: string[]): void;
  /** Entries of the watched folders that never matter. */
  ignores?(path: string): boolean;
  /** Told why, when the system refuses to watch and `onChange` is called every second instead; then undefined. */
  onPolling?(error: unknown): void;
}

export class PathWatcher {
  readonly #interest: Interest;

  constructor(options: WatchOptions, private readonly system: SystemWatch = new SystemWatch()) {
    this.#interest = new Interest(options);
  }

  /** Sets what to watch. If that needs new watches, `onChange` is called once they are in place. */
  watch({ folders = [], paths = [] }: WatchTargets): void {
    this.#interest.targets = { folders: [...folders], paths: [...paths] };
    this.system.add(this.#interest);
  }

  close(): void {
    this.system.remove(this.#interest);
  }
}

/** What one PathWatcher wants to hear of. */
class Interest {
  targets: Required<WatchTargets> = { folders: [], paths: [] };
  entries = new Set<string>();
  /** Each folder that needs a watch, with what tells it from another folder later made at the same path. */
  watched = new Map<string, string>();
  isClosed = false;
  #folders = new Set<string>();

  constructor(readonly options: WatchOptions) {}

  /** Finds where its targets are now. */
  locate(): void {
    const { folders, paths } = this.targets;
    this.#folders = new Set([...folders].map(realPathOf).filter((folder) => folder !== undefined));
    this.entries = new Set([...folders, ...paths].map(firstStepTowards));
    this.watched = new Map();
    for (const folder of new Set([...this.#folders, ...this.entries.values().map((entry) => dirname(entry))])) {
      const info = statOf(folder);
      if (info?.isDirectory) this.watched.set(folder, `${info.ino}:${info.birthtime?.getTime()}`);
    }
  }

  matters(path: string): boolean {
    return this.entries.has(path) || (this.#folders.has(dirname(path)) && !this.options.ignores?.(path));
  }
}

/** The system's watches for any number of PathWatchers. */
export class SystemWatch {
  readonly #interests = new Set<Interest>();
  #watched = new Map<string, string>();
  #watcher?: Deno.FsWatcher;
  #running = false;
  #outdated = false;

  add(interest: Interest): void {
    if (interest.isClosed) return;
    this.#interests.add(interest);
    this.#retarget([interest]);
    if (!this.#running) this.#run();
  }

  remove(interest: Interest): void {
    interest.isClosed = true;
    this.#interests.delete(interest);
    if (this.#interests.size === 0) this.#reopen();
    else this.#retarget([]);
  }

  #retarget(moved: Iterable<Interest> = this.#interests): void {
    for (const interest of moved) interest.locate();
    const watched = new Map(this.#interests.values().flatMap(({ watched }) => watched));
    const same = watched.size === this.#watched.size &&
      watched.entries().every(([folder, identity]) => this.#watched.get(folder) === identity);
    this.#watched = watched;
    if (!same) this.#reopen();
  }

  #reopen(): void {
    this.#outdated = true;
    attempt(() => this.#watcher?.close());
  }

  async #run(): Promise<void> {
    this.#running = true;
    while (this.#interests.size > 0) {
      this.#retarget();
      this.#outdated = false;
      try {
        await this.#listen();
      } catch (error) {
        // A folder that went away between the look and the watch just needs another look.
        if (this.#outdated || error instanceof Deno.errors.NotFound) {
          await new Promise((resolve) => setTimeout(resolve, 10));
          continue;
        }
        for (const { options } of this.#interests) options.onPolling?.(error);
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        for (const { options } of this.#interests) options.onChange();
      }
    }
    this.#running = false;
  }

  async #listen(): Promise<void> {
    const open = (folder: string): boolean => attempt(() => Deno.openSync(folder).close() ?? true) ?? false;
    const folders = [...CATCH_ALL, ...this.#watched.keys()];
    // inotify refuses a folder that we may not read, and one refusal would fail them all.
    this.#watcher = Deno.watchFs(Deno.build.os === "linux" ? folders.filter(open) : folders, { recursive: false });
    for (const { options } of this.#interests) options.onPolling?.(undefined);
    // Whatever happened before the watches were in place went unseen, and may have made a folder that needs one.
    queueMicrotask(() => {
      this.#retarget();
      for (const { options } of this.#interests) options.onChange();
    });
    for await (const event of this.#watcher) if (event.kind !== "access") this.#hear(event);
  }

  #hear({ kind, paths, flag }: Deno.FsEvent): void {
    const isMoved = ({ entries }: Interest): boolean =>
      paths.some((path) => entries.has(path) && !statOf(path)?.isFile);
    // A watch dies with its folder, even if a new folder takes the name and the inode at once.
    if (kind !== "modify" && paths.some((path) => this.#watched.has(path))) this.#reopen();
    else if (kind !== "modify" && this.#interests.values().some(isMoved)) this.#retarget();
    for (const interest of this.#interests) {
      const relevant = paths.filter((path) => interest.matters(path));
      if (flag === "rescan") interest.options.onChange();
      else if (relevant.length > 0) interest.options.onChange(relevant);
    }
  }
}

/** The entry, in the nearest folder that exists, that is the path or leads to it. */
function firstStepTowards(path: string): string {
  const parent = dirname(path);
  if (parent === path) return path;
  const realParent = realPathOf(parent);
  return realParent === undefined ? firstStepTowards(parent) : join(realParent, basename(path));
}
