// How any two processes talk here: one JSON text to a line. It joins us to agents, the hub, hosts and servers.
import { sleep } from "../base/waiting.ts";
import { BoundedLines } from "./bounded_lines.ts";
import type { Pipe } from "./pipes.ts";

// One process serves every session, so a sender that floods it is slowed to these rates.
const LINES_PER_MS = 10;
const BYTES_PER_MS = 200_000;
const SHORTEST_PAUSE_MS = 5;

const encoder = new TextEncoder();

export interface ChannelListener {
  /** `line` is never blank. */
  onLine(line: string): void;
  /** A line was past the limit, and has been dropped. `id` is its JSON-RPC id, if it had one. */
  onTooLong?(id: unknown): void;
  /** Asked before each read. While its promise is pending, the sender has to wait. */
  untilReady?(): Promise<void> | undefined;
}

export class Channel {
  /** Whoever takes the channel over after an opening exchange puts itself here. */
  listener: ChannelListener;
  /** Resolves when the other side has stopped sending, or either side has closed. */
  readonly ended: Promise<void>;
  readonly #unsent: Uint8Array[] = [];
  #unsentBytes = 0;
  #drained?: PromiseWithResolvers<void>;
  readonly #closed = Promise.withResolvers<void>();
  #isOpen = true;

  constructor(private readonly pipe: Pipe, limitBytes: number, listener: ChannelListener) {
    this.listener = listener;
    this.ended = Promise.race([this.#read(limitBytes), this.#closed.promise]);
  }

  /** How much the other side has yet to take. */
  get unsentBytes(): number {
    return this.#unsentBytes;
  }

  /** Never waits and never fails: a line for a process that has gone is lost, and `ended` tells of that. */
  send(line: string): void {
    if (!this.#isOpen) return;
    const bytes = encoder.encode(`${line}\n`);
    this.#unsentBytes += bytes.length;
    if (this.#unsent.push(bytes) === 1) this.#write();
  }

  /** Resolves when all that was sent has been taken, or never will be. */
  drained(): Promise<void> {
    return this.#unsent.length === 0 ? Promise.resolve() : (this.#drained ??= Promise.withResolvers()).promise;
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#forgetUnsent();
    this.pipe.close();
    this.#closed.resolve();
  }

  async #read(limitBytes: number): Promise<void> {
    let pauseMs = 0;
    const lines = new BoundedLines(limitBytes, (line) => {
      pauseMs += 1 / LINES_PER_MS;
      if (this.#isOpen && line.trim() !== "") this.listener.onLine(line);
    }, (id) => this.listener.onTooLong?.(id));

    while (this.#isOpen) {
      const askedAt = performance.now();
      // A pipe that breaks has ended. How the process ended says why.
      const chunk = await this.pipe.read().catch(() => undefined);
      if (!chunk) break;
      // Time that the sender let pass counts as a pause, or any long conversation would add up to a flood.
      pauseMs = Math.max(0, pauseMs - (performance.now() - askedAt));
      lines.push(chunk);
      // One line a read is a conversation, not a flood.
      pauseMs = Math.max(0, pauseMs - 1 / LINES_PER_MS + chunk.length / BYTES_PER_MS);
      if (pauseMs >= SHORTEST_PAUSE_MS) await sleep(pauseMs).then(() => pauseMs = 0);
      await this.listener.untilReady?.();
    }
    lines.end();
  }

  async #write(): Promise<void> {
    try {
      while (this.#unsent.length > 0) {
        const [bytes] = this.#unsent;
        const writing = this.pipe.write(bytes);
        const count = typeof writing === "number" ? writing : await writing;
        if (!this.#isOpen) return;
        this.#unsentBytes -= count;
        if (count < bytes.length) this.#unsent[0] = bytes.subarray(count);
        else this.#unsent.shift();
      }
    } catch {
      // What the other side sent before it went may still be unread, so this does not close the channel.
    }
    this.#forgetUnsent();
  }

  #forgetUnsent(): void {
    this.#unsent.length = this.#unsentBytes = 0;
    this.#drained?.resolve();
    this.#drained = undefined;
  }
}
