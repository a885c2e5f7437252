/** The most extra time for reading a result that may have arrived while this process was not running. */
const LONGEST_GRACE_MS = 1000;
const SHORTEST_GRACE_MS = 20;

/** A call's time limit. It runs from the call's start, and from each sign of progress. */
export class TimeLimit {
  #timer?: ReturnType<typeof setTimeout>;
  #isOver = false;
  #questions = 0;

  constructor(private readonly seconds: number, private readonly onTimeout: () => void) {}

  restart(): void {
    clearTimeout(this.#timer);
    if (this.#isOver || this.#questions > 0 || this.seconds === Infinity) return;
    const due = performance.now() + this.seconds * 1000;
    // After a pause, timers run before anything is read.
    this.#timer = setTimeout(() => {
      const graceMs = Math.min(LONGEST_GRACE_MS, Math.max(SHORTEST_GRACE_MS, performance.now() - due));
      this.#timer = setTimeout(this.onTimeout, graceMs);
    }, this.seconds * 1000);
  }

  /** A person may take minutes to answer. */
  async standStill<T>(answer: Promise<T>): Promise<T> {
    this.#questions++;
    clearTimeout(this.#timer);
    try {
      return await answer;
    } finally {
      this.#questions--;
      this.restart();
    }
  }

  end(): void {
    this.#isOver = true;
    clearTimeout(this.#timer);
  }
}
