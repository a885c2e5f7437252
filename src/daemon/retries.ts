const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 10 * 60_000;

/** Says when a source that did not load may be tried again in the background: less often with each failure. */
export class Retries {
  readonly #failures = new Map<string, { pauseMs: number; at: number }>();

  /** One that hung rests for longer than it ran, so that most of the time nothing is spinning. */
  noteFailure(id: string, tookMs: number): void {
    const lastMs = this.#failures.get(id)?.pauseMs ?? 0;
    const pauseMs = Math.min(Math.max(FIRST_PAUSE_MS, 2 * lastMs, 2 * tookMs), LONGEST_PAUSE_MS);
    this.#failures.set(id, { pauseMs, at: performance.now() });
  }

  forget(id: string): void {
    this.#failures.delete(id);
  }

  isDue(id: string): boolean {
    const failure = this.#failures.get(id);
    return !failure || performance.now() - failure.at >= failure.pauseMs;
  }
}
