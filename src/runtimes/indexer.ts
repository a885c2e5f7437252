// Files are described one after another in one process, since starting one costs as much as describing fifty files.
// That process is disposable: when it dies, hangs or holds stale code, the file gets a new one to itself, and only a
// failure there is held against the file.
import type { HashedFile } from "../base/file_hashes.ts";
import type { Place } from "../base/problem.ts";
import { Audit } from "../home/ownership.ts";
import type { Child } from "../process/child.ts";
import { describeEnding } from "../process/ending.ts";
import type { DescribeRequest, IndexerReply } from "./protocol.ts";
import { brokenDescription, type Description } from "./runtime.ts";

/** After this long a file is left to finish alone, and the queue moves on. */
const SLOW_MS = 500;
const MOST_SLOW_FILES = 8;
const LINGER_MS = 10_000;

type IndexerChild = Child<DescribeRequest, IndexerReply>;

interface Process {
  child: IndexerChild;
  isFresh: boolean;
  isReady?: boolean;
  /** Hears the next reply, or how the process ended. */
  listener?: (event: IndexerReply | string) => void;
}

class Semaphore {
  readonly #waiting: (() => void)[] = [];

  constructor(private free: number) {}

  /** Resolves to a function that gives the place back, and does so only once. */
  async acquire(): Promise<() => void> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    let isHeld = true;
    return () => {
      if (!isHeld) return;
      isHeld = false;
      const next = this.#waiting.shift();
      if (next) next();
      else this.free++;
    };
  }
}

export class Indexer {
  readonly #turn = new Semaphore(1);
  readonly #slowLanes = new Semaphore(MOST_SLOW_FILES);
  readonly #processes = new Set<Process>();
  #idle?: Process;
  #lingerTimer?: ReturnType<typeof setTimeout>;

  /** `mend` is called when a process fails before it has been given any file, ahead of one more try. */
  constructor(
    private readonly start: () => IndexerChild,
    private readonly limitSeconds: number,
    private readonly mend?: () => void,
  ) {}

  async describe(path: string, signal: AbortSignal): Promise<Description> {
    const endTurn = await this.#turn.acquire();
    let slowLane: Promise<() => void> | undefined;
    const stepAside = (): void => void (slowLane = this.#slowLanes.acquire()).then(endTurn);
    try {
      for (let isMended = false;;) {
        signal.throwIfAborted();
        const process = this.#takeProcess();
        const description = await this.#ask(process, path, signal, stepAside);
        if (description && !process.isReady && this.mend && !isMended) {
          isMended = true;
          this.mend();
        } else if (description) return description;
      }
    } finally {
      endTurn();
      slowLane?.then((leave) => leave());
    }
  }

  close(): void {
    clearTimeout(this.#lingerTimer);
    for (const { child } of this.#processes) child.kill();
  }

  #takeProcess(): Process {
    clearTimeout(this.#lingerTimer);
    const idle = this.#idle;
    this.#idle = undefined;
    if (idle) return idle;

    const process: Process = { child: this.start(), isFresh: true };
    this.#processes.add(process);
    process.child.onReply((reply) => process.listener?.(reply));
    process.child.ended.then((ending) => {
      this.#processes.delete(process);
      if (this.#idle === process) this.#idle = undefined;
      process.listener?.(describeEnding(ending));
    });
    return process;
  }

  #putBack(process: Process): void {
    if (this.#idle) return process.child.kill();
    process.isFresh = false;
    this.#idle = process;
    this.#lingerTimer = setTimeout(() => {
      this.#idle = undefined;
      process.child.kill();
    }, LINGER_MS);
  }

  /** Resolves to undefined when the file deserves another try, in a fresh process. */
  #ask(process: Process, path: string, signal: AbortSignal, stepAside: () => void): Promise<Description | undefined> {
    const { promise, resolve } = Promise.withResolvers<Description | undefined>();
    let files: HashedFile[] = [];
    let suspect: Place = { file: path };
    let slowTimer: ReturnType<typeof setTimeout> | undefined;

    const finish = (description: Description | undefined, isReusable = false): void => {
      clearTimeout(slowTimer);
      clearTimeout(limitTimer);
      signal.removeEventListener("abort", abandon);
      process.listener = undefined;
      if (isReusable) this.#putBack(process);
      else process.child.kill();
      resolve(description);
    };
    const abandon = (): void => finish(undefined);
    const blame = (message: string): void => {
      const hint = process.isReady
        ? "A file's top level runs whenever it is loaded. Move the work into the tool's function."
        : "None of the file had run. See `mcp-discovery logs`, then run `mcp-discovery check` to try again.";
      finish(process.isFresh ? brokenDescription(files, { ...suspect, message, hint }) : undefined);
    };
    const send = (): void => {
      process.isReady = true;
      slowTimer = setTimeout(process.isFresh ? stepAside : abandon, SLOW_MS);
      process.child.send({ path });
    };
    const limitTimer = setTimeout(
      () => blame(`The file did not finish loading within ${this.limitSeconds} s.`),
      this.limitSeconds * 1000,
    );

    signal.addEventListener("abort", abandon);
    process.listener = (event) => {
      if (typeof event === "string") blame(`The process that was loading this file ${event}.`);
      else if (event.type === "ready") send();
      else if (event.type === "loading") {
        ({ files, suspect } = event);
        const exposure = new Audit().findExposure(files.map(({ path }) => path));
        if (exposure) finish(brokenDescription(files, exposure));
        else process.child.send({ proceed: true });
      } else if (event.type === "described") finish(event.description, !event.spent);
      else abandon();
    };
    if (!process.isFresh) send();
    return promise;
  }
}

/** Keeps an indexer for each way of starting one, such as each environment. */
export class Indexers {
  readonly #indexers = new Map<string, { indexer: Indexer; jobs: number }>();
  #sweepTimer?: ReturnType<typeof setTimeout>;

  async describe(key: string, create: () => Indexer, path: string, signal: AbortSignal): Promise<Description> {
    const entry = this.#indexers.get(key) ?? { indexer: create(), jobs: 0 };
    this.#indexers.set(key, entry);
    entry.jobs++;
    try {
      return await entry.indexer.describe(path, signal);
    } finally {
      entry.jobs--;
      clearTimeout(this.#sweepTimer);
      this.#sweepTimer = setTimeout(() => this.#sweep(), LINGER_MS);
    }
  }

  close(): void {
    clearTimeout(this.#sweepTimer);
    for (const { indexer } of this.#indexers.values()) indexer.close();
  }

  #sweep(): void {
    for (const [key, { indexer, jobs }] of this.#indexers) {
      if (jobs === 0 && this.#indexers.delete(key)) indexer.close();
    }
  }
}
