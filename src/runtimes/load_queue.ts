// Says which file is loaded next. Files go one at a time, but a slow one is left to finish beside the others.

/** In rising order. */
export const URGENCIES = { retry: 0, reload: 1, saved: 2, askedFor: 3 } as const;

/** How soon a file's description is wanted. That can rise while the file waits. */
export class Urgency {
  onRise?: () => void;

  constructor(public level: number = URGENCIES.askedFor) {}

  raiseTo(level: number): void {
    if (level <= this.level) return;
    this.level = level;
    this.onRise?.();
  }
}

interface Waiter {
  urgency: Urgency;
  /** A file that is tried again has queued once already. */
  isBack: boolean;
  admit(): void;
}

export class LoadQueue {
  readonly #waiting = new Set<Waiter>();
  #isTaken = false;

  /** `hasRoom` says whether there is a process to be had for a file of this urgency. */
  constructor(private readonly hasRoom: (level: number) => boolean) {}

  /** Resolves to a function that ends the turn, and does so only once. */
  turn(urgency: Urgency, isBack: boolean, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<() => void>();
    let isOver = false;
    const end = (): void => {
      if (isOver) return;
      isOver = true;
      this.#isTaken = false;
      this.advance();
    };
    const leave = (): void => (this.#waiting.delete(waiter), reject(signal.reason));
    const admit = (): void => (signal.removeEventListener("abort", leave), resolve(end));
    const waiter: Waiter = { urgency, isBack, admit };
    signal.addEventListener("abort", leave);
    urgency.onRise = () => this.advance();
    this.#waiting.add(waiter);
    this.advance();
    return promise;
  }

  /** Gives the turn to the first of the most urgent files. Call it when there may be room again. */
  advance(): void {
    if (this.#isTaken) return;
    let next: Waiter | undefined;
    for (const waiter of this.#waiting) if (!next || rankOf(waiter) > rankOf(next)) next = waiter;
    if (!next || !this.hasRoom(next.urgency.level)) return;
    this.#isTaken = true;
    this.#waiting.delete(next);
    next.admit();
  }
}

function rankOf({ urgency, isBack }: Waiter): number {
  return 2 * urgency.level + Number(isBack);
}
