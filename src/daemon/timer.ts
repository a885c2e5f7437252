/** Runs an action once, by the earliest time that anyone has asked for. */
export class Timer {
  #id?: ReturnType<typeof setTimeout>;
  #due = Infinity;

  constructor(private readonly action: () => void) {}

  within(delayMs: number): void {
    const due = performance.now() + delayMs;
    if (due >= this.#due) return;
    this.cancel();
    this.#due = due;
    this.#id = setTimeout(() => {
      this.#due = Infinity;
      this.action();
    }, delayMs);
  }

  cancel(): void {
    clearTimeout(this.#id);
    this.#due = Infinity;
  }
}
