import type { Home } from "../home/home.ts";
import type { Log } from "../home/log.ts";
import { type Child, startChild } from "./child.ts";
import type { Launch } from "./process_tree.ts";

/** Time for the call that took the last one to have the cores to itself. */
const REFILL_MS = 500;

interface Spare {
  key: string;
  child: Child<unknown, unknown>;
  /** Its messages from before it was taken. */
  said: unknown[];
  log?: Log;
}

/** Keeps one child started ahead of need. It goes only to someone who would have started it the very same way. */
export class SpareChild {
  #spare?: Spare;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly home: Home) {}

  prepare(launch: Launch): void {
    const key = JSON.stringify(launch);
    // A child would make a deleted home again, for its cache.
    if (this.#spare?.key === key || !this.home.exists()) return;
    this.discard();
    const child = startChild(launch, (text): void => spare.log?.(text));
    const spare: Spare = this.#spare = { key, child, said: [] };
    child.onReply((reply) => this.#spare === spare && spare.said.push(reply));
    spare.child.ended.then(() => this.#spare === spare && this.discard());
  }

  /** Like `startChild`. The next spare is of this kind, as the next call is likely to be. */
  take<Request, Reply>(launch: Launch, log: Log): Child<Request, Reply> {
    const spare = this.#spare?.key === JSON.stringify(launch) ? this.#spare : undefined;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.prepare(launch), REFILL_MS);
    if (!spare) return startChild(launch, log);
    this.#spare = undefined;
    spare.log = log;
    const child = spare.child as Child<Request, Reply>;
    return { ...child, onReply: (listener) => ((spare.said as Reply[]).forEach(listener), child.onReply(listener)) };
  }

  discard(): void {
    clearTimeout(this.#timer);
    this.#spare?.child.kill();
    this.#spare = undefined;
  }
}
