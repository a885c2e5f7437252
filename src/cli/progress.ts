import { formatBytes } from "../base/limits.ts";

/** A transfer that ends sooner shows nothing. */
const QUIET_MS = 300;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** One line on standard error that follows a transfer, if that is a terminal. Disposing of it clears the line. */
export class ProgressLine implements Disposable {
  readonly #isShown = Deno.stderr.isTerminal() && Deno.env.get("TERM") !== "dumb";
  #nextDraw = performance.now() + QUIET_MS;
  #hasDrawn = false;

  constructor(private readonly label: string) {}

  readonly update = (done: number, total: number): void => {
    if (!this.#isShown || performance.now() < this.#nextDraw) return;
    this.#nextDraw = performance.now() + REDRAW_MS;
    this.#hasDrawn = true;
    write(`${CLEAR_LINE}${this.label} ${Math.floor(100 * done / total)}% of ${formatBytes(total)}`);
  };

  [Symbol.dispose](): void {
    if (this.#hasDrawn) write(CLEAR_LINE);
  }
}

function write(text: string): void {
  Deno.stderr.writeSync(new TextEncoder().encode(text));
}
