import { LIMITS } from "../base/limits.ts";

const IDLE_MS = 10 * 60_000;

/** Bounds the hosts that no call is using, across all the sessions of this process. */
export class IdleHosts {
  /** Least recently used first. */
  readonly #idle = new Map<object, { session: object; retire(): void; timer: ReturnType<typeof setTimeout> }>();

  add(host: object, session: object, retire: () => void): void {
    this.#idle.set(host, { session, retire, timer: setTimeout(retire, IDLE_MS) });
    if (this.#idle.size <= LIMITS.idleHosts) return;
    // A busy session must not cost a quiet one the state of the file that it called last.
    const all = [...this.#idle.values()];
    all.find((one) => all.some((other) => other !== one && other.session === one.session))?.retire();
  }

  remove(host: object): void {
    clearTimeout(this.#idle.get(host)?.timer);
    this.#idle.delete(host);
  }
}
