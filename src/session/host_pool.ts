import { LIMITS } from "../base/limits.ts";
import type { Source } from "../catalog/types.ts";
import type { Host } from "../runtimes/runtime.ts";

const IDLE_MS = 10 * 60_000;
/** How long a tool has to notice that it was cancelled. After that, only ending its process is sure to end the work. */
const CANCEL_GRACE_MS = 500;

interface Entry {
  host: Host;
  /** What the host has loaded, and with which environment. */
  fingerprint: string;
  launch: string;
  users: number;
  /** Resolves when it is known whether the calls that were cancelled have stopped. */
  unwound?: Promise<unknown>;
  idleTimer?: ReturnType<typeof setTimeout>;
}

/** A host that is in use. It is not stopped until every lease on it has been released. */
export interface Lease {
  host: Host;
  /** Started for this lease. */
  isNew: boolean;
  /** Gives the host no more calls, and stops it when those that it has are over. */
  retire(): void;
  /** Retires the host unless a call that was cancelled finishes soon. */
  abandon(call: Promise<unknown>): void;
  release(): void;
}

/** Keeps one host for each source that is being called, and a few that were called lately. */
export class HostPool {
  /** By source, least recently used first. A retired host is no longer here. */
  readonly #current = new Map<string, Entry>();
  readonly #alive = new Set<Host>();

  /** `onFault` hears why a host ended of its own accord, which no call may be there to hear. */
  constructor(private readonly onFault: (fault: string) => void) {}

  async lease(source: Source, fingerprint: string, start: () => Host): Promise<Lease> {
    // A cancelled call may be spinning, and a new one would be stuck behind it.
    await this.#current.get(source.id)?.unwound;
    const known = this.#current.get(source.id);
    if (known && (known.fingerprint !== fingerprint || known.host.fault)) this.#retire(source.id, known);
    const entry = this.#current.get(source.id) ?? this.#start(source, fingerprint, start());
    this.#current.delete(source.id);
    this.#current.set(source.id, entry);
    clearTimeout(entry.idleTimer);
    entry.users++;
    return {
      host: entry.host,
      isNew: entry !== known,
      retire: () => this.#retire(source.id, entry),
      abandon: (call) => void (entry.unwound = this.#unwind(source.id, entry, call, entry.unwound)),
      release: () => this.#release(source.id, entry),
    };
  }

  /** Retires the hosts that hold state, and so are never idle for too long, unless their source is among these. */
  retainHolders(sources: () => Source[]): void {
    for (const [id, entry] of this.#current) {
      if (entry.host.holdsState && !sources().some((source) => source.id === id && source.launch === entry.launch)) {
        this.#retire(id, entry);
      }
    }
  }

  async close(): Promise<void> {
    for (const [id, entry] of this.#current) this.#retire(id, entry);
    const hosts = [...this.#alive];
    for (const host of hosts) host.stop();
    await Promise.all(hosts.map(({ ended }) => ended));
  }

  #start({ id, launch }: Source, fingerprint: string, host: Host): Entry {
    const entry = { host, fingerprint, launch, users: 0 };
    this.#alive.add(host);
    host.ended.then(() => {
      this.#alive.delete(host);
      this.#retire(id, entry);
    });
    return entry;
  }

  async #unwind(id: string, entry: Entry, call: Promise<unknown>, earlier?: Promise<unknown>): Promise<void> {
    if (entry.host.holdsState) return;
    entry.users++;
    const { promise, resolve } = Promise.withResolvers();
    const stubborn = setTimeout(() => resolve(this.#retire(id, entry)), CANCEL_GRACE_MS);
    await Promise.race([call, promise]);
    clearTimeout(stubborn);
    this.#release(id, entry);
    await earlier;
  }

  #retire(id: string, entry: Entry): void {
    if (this.#current.get(id) === entry) {
      this.#current.delete(id);
      if (entry.host.fault) this.onFault(entry.host.fault);
    }
    clearTimeout(entry.idleTimer);
    entry.host.releaseWaiting?.();
    if (entry.users === 0) entry.host.stop();
  }

  #release(id: string, entry: Entry): void {
    if (--entry.users > 0) return;
    if (this.#current.get(id) !== entry) return entry.host.stop();
    if (entry.host.holdsState) return;
    entry.idleTimer = setTimeout(() => this.#retire(id, entry), IDLE_MS);
    const idle = [...this.#current].filter(([, { users, host }]) => users === 0 && !host.holdsState);
    for (const [oldId, oldEntry] of idle.slice(0, -LIMITS.idleHosts)) this.#retire(oldId, oldEntry);
  }
}
