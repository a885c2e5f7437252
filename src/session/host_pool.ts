import { unlessAborted, within } from "../base/waiting.ts";
import { KILL_MS } from "../process/process_tree.ts";
import type { Host } from "../runtimes/runtime.ts";
import type { IdleHosts } from "./idle_hosts.ts";

/** How long a tool has to notice that it was cancelled. After that, only ending its process is sure to end the work. */
const CANCEL_GRACE_MS = 500;
/** With more at once, hosts would only share the cores, and all miss the limit on loading together. */
const MOST_LOADING = Math.max(2, navigator.hardwareConcurrency);

interface Entry {
  host: Host;
  /** What the host has loaded, and with which environment. */
  fingerprint: string;
  users: number;
  isLoaded: boolean;
  /** Resolves when it is known whether the calls that were cancelled have stopped. */
  unwound?: Promise<unknown>;
}

/** A host that is in use. It is not stopped until every lease on it has been released. */
export interface Lease {
  host: Host;
  /** It had loaded before this lease was taken. */
  isLoaded: boolean;
  /** Gives the host no more calls, and stops it when those that it is running are over. */
  retire(): void;
  /** Retires the host unless a call that was cancelled finishes soon. */
  abandon(call: Promise<unknown>): void;
  release(): void;
}

/** One session's hosts: one for each file that is being called, and a few that were called lately. */
export class HostPool {
  /** By source. A retired host is no longer here. */
  readonly #current = new Map<string, Entry>();
  /** Each with its source. */
  readonly #alive = new Map<Host, string>();
  readonly #loading = new Set<Promise<unknown>>();
  #isClosed = false;

  /** `onFault` hears why a host ended of its own accord, which no call may be there to hear. */
  constructor(private readonly idleHosts: IdleHosts, private readonly onFault: (fault: string) => void) {}

  async lease(id: string, fingerprint: string, signal: AbortSignal, start: () => Host): Promise<Lease> {
    // A cancelled call may be spinning, and a new one would be stuck behind it.
    await this.#current.get(id)?.unwound;
    while (!this.#usable(id, fingerprint) && this.#loading.size >= MOST_LOADING) {
      await unlessAborted(Promise.race(this.#loading), signal);
    }
    signal.throwIfAborted();
    if (this.#isClosed) throw new Error("The agent has ended.");
    const entry = this.#usable(id, fingerprint) ?? this.#start(id, fingerprint, start());
    this.idleHosts.remove(entry);
    entry.users++;
    return {
      host: entry.host,
      isLoaded: entry.isLoaded,
      retire: () => this.#retire(id, entry),
      abandon: (call) => void (entry.unwound = this.#unwind(id, entry, call, entry.unwound)),
      release: () => this.#release(id, entry),
    };
  }

  /** Stops the hosts of some sources, even in the middle of a call. */
  stopIf(isUnwanted: (id: string) => boolean): void {
    for (const [host, id] of this.#alive) if (isUnwanted(id)) host.stop();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const [id, entry] of this.#current) this.#retire(id, entry);
    const hosts = [...this.#alive.keys()];
    for (const host of hosts) host.stop();
    await within(KILL_MS, Promise.all(hosts.map(({ ended }) => ended)));
  }

  #usable(id: string, fingerprint: string): Entry | undefined {
    const known = this.#current.get(id);
    if (known && (known.fingerprint !== fingerprint || known.host.fault)) this.#retire(id, known);
    return this.#current.get(id);
  }

  #start(id: string, fingerprint: string, host: Host): Entry {
    const entry = { host, fingerprint, users: 0, isLoaded: false };
    this.#current.set(id, entry);
    this.#alive.set(host, id);
    const loading: Promise<unknown> = host.loaded.then((failure) => {
      entry.isLoaded = failure === undefined;
      this.#loading.delete(loading);
    });
    this.#loading.add(loading);
    host.ended.then(() => {
      this.#alive.delete(host);
      this.#retire(id, entry);
    });
    return entry;
  }

  async #unwind(id: string, entry: Entry, call: Promise<unknown>, earlier?: Promise<unknown>): Promise<void> {
    entry.users++;
    if (!await within(CANCEL_GRACE_MS, call.then(() => true))) this.#retire(id, entry);
    this.#release(id, entry);
    await earlier;
  }

  #retire(id: string, entry: Entry): void {
    if (this.#current.get(id) === entry) {
      this.#current.delete(id);
      if (entry.host.fault) this.onFault(entry.host.fault);
    }
    this.idleHosts.remove(entry);
    entry.host.releaseWaiting?.();
    if (entry.users === 0) entry.host.stop();
  }

  #release(id: string, entry: Entry): void {
    if (--entry.users > 0) return;
    if (this.#current.get(id) === entry) this.idleHosts.add(entry, this, () => this.#retire(id, entry));
    else entry.host.stop();
  }
}
