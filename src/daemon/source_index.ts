import type { FileHashes } from "../base/file_hashes.ts";
import type { Catalog, DescribedSource, Source } from "../catalog/types.ts";
import { isCurrent } from "../runtimes/freshness.ts";
import type { Describer } from "../runtimes/sources.ts";
import { isUpstream } from "../servers/shared_server.ts";
import { toolsBySource } from "./assemble.ts";
import type { FoundSource } from "./scan.ts";

/** Editors, git and rsync replace a file by removing it first. It counts as deleted only after this long. */
export const DELETION_GRACE_MS = 150;
/** A tool that leaves one file may have moved to another that is still loading. It stays listed up to this long. */
const MOVE_GRACE_MS = 5000;

interface Job {
  cancellation: AbortController;
  /** The files as they were when the job began. If they change, its answer is of no use. */
  began: Pick<Source, "id" | "files">;
  loaded: Promise<DescribedSource>;
}

/** Keeps a description of every source that the last scan found. */
export class SourceIndex {
  readonly #described = new Map<string, DescribedSource>();
  readonly #jobs = new Map<string, Job>();
  readonly #missingSince = new Map<string, number>();

  /** Starts from the last published list, so that a restart of the same build imports only what has changed. */
  constructor(
    previous: Catalog,
    private readonly build: string,
    private readonly describer: Describer,
    private readonly hashes: FileHashes,
    private readonly onDescribed: () => void,
    private readonly nextScan: () => Promise<void>,
  ) {
    const tools = toolsBySource(previous);
    for (const source of previous.sources.filter((source) => !isUpstream(source))) {
      this.#described.set(source.id, { source, tools: tools.get(source.id) ?? [] });
    }
  }

  get sources(): DescribedSource[] {
    return [...this.#described.values()];
  }

  /** Sources that have gone, but may only be in the middle of a save. */
  get leaving(): ReadonlySet<string> {
    return new Set(this.#missingSince.keys());
  }

  /** Whether one source, or every source, is described as it was at the last scan. */
  isSettled(id?: string): boolean {
    if (id === undefined) return this.#jobs.size === 0 && this.#missingSince.size === 0;
    return !this.#jobs.has(id) && !this.#missingSince.has(id);
  }

  get isDescribing(): boolean {
    return this.#jobs.size > 0;
  }

  /** Sets about describing what is new or has changed, and what `deservesRetry` picks. */
  update(found: FoundSource[], deservesRetry: (source: Source) => boolean): void {
    for (const source of found) this.revisit(source, deservesRetry);

    const present = new Set(found.map(({ id }) => id));
    for (const id of this.#jobs.keys().filter((id) => !present.has(id))) this.#cancel(id);
    for (const id of this.#described.keys().filter((id) => !present.has(id))) {
      const since = this.#missingSince.get(id) ?? performance.now();
      this.#missingSince.set(id, since);
      if (performance.now() - since < (this.isDescribing ? MOVE_GRACE_MS : DELETION_GRACE_MS)) continue;
      this.#missingSince.delete(id);
      this.#described.delete(id);
    }
  }

  /** The same for one source that is known to be there. */
  revisit(source: FoundSource, deservesRetry: (source: Source) => boolean = () => false): void {
    this.#missingSince.delete(source.id);
    const known = this.#described.get(source.id);
    const job = this.#jobs.get(source.id);
    const isWanted = job
      ? !isCurrent(job.began, this.hashes, source.realPath)
      : known?.source.build !== this.build || !isCurrent(known.source, this.hashes, source.realPath) ||
        deservesRetry(known.source);
    if (isWanted) this.#describe(source);
    else if (known && !job) this.#followModifiedTime(known);
  }

  #cancel(id: string): void {
    this.#jobs.get(id)?.cancellation.abort();
    this.#jobs.delete(id);
  }

  async #describe(found: FoundSource): Promise<void> {
    const { id, realPath } = found;
    this.#cancel(id);
    const previous = this.#described.get(id);
    const paths = [realPath, ...previous?.source.files.slice(1).map(({ path }) => path) ?? []];
    const cancellation = new AbortController();
    const began = { id, files: paths.map((path) => ({ path, hash: this.hashes.of(path) })) };
    const { signal } = cancellation;
    const loaded = this.#load(found, previous, signal);
    this.#jobs.set(id, { cancellation, began, loaded });

    const described = await loaded;
    const ids = new Set(described.tools.map((tool) => tool.id));
    if (previous?.tools.some((tool) => !ids.has(tool.id))) await this.#untilAllLoaded();
    if (signal.aborted) return;
    this.#jobs.delete(id);
    this.#described.set(id, { ...described, source: { ...described.source, build: this.build } });
    this.onDescribed();
  }

  async #load(
    found: FoundSource,
    previous: DescribedSource | undefined,
    signal: AbortSignal,
  ): Promise<DescribedSource> {
    const described = await this.describer.describe(found, previous, signal);
    // If a file changed meanwhile, even a failure may come from reading half of it. One that changes whenever it is
    // loaded would keep this going for ever, so the second answer stands.
    if (signal.aborted || isCurrent(described.source, this.hashes)) return described;
    return this.describer.describe(found, previous, signal);
  }

  /** A save is described ahead of the scan, which alone knows of the other files. */
  #untilAllLoaded(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, MOVE_GRACE_MS);
      this.nextScan()
        .then(() => Promise.allSettled(this.#jobs.values().map(({ loaded }) => loaded)))
        .then(() => (clearTimeout(timer), resolve()));
    });
  }

  #followModifiedTime({ source, tools }: DescribedSource): void {
    const lastModified = this.describer.lastModified(source.files[0].path);
    if (lastModified === source.lastModified) return;
    const touched = { source: { ...source, lastModified }, tools: tools.map((tool) => ({ ...tool, lastModified })) };
    this.#described.set(source.id, touched);
  }
}
