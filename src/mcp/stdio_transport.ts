// The SDK's own transport needs Node's streams, which take as long to load as the rest of Deno does. It also stops
// reading for good at a message over 10 MB, where this one refuses that message and carries on.
import {
  deserializeMessage,
  type JSONRPCMessage,
  ProtocolErrorCode,
  type RequestId,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { BoundedLines } from "../process/bounded_lines.ts";

const READ_BYTES = 64 * 1024;
const encoder = new TextEncoder();

/** One message a line, on standard input and output. */
export class StdioTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onerror?: Transport["onerror"];
  onclose?: Transport["onclose"];
  readonly #closed = Promise.withResolvers<void>();
  readonly #unsent: Uint8Array[] = [];
  #isOpen = true;

  /** Resolves when the client has gone. */
  get closed(): Promise<void> {
    return this.#closed.promise;
  }

  start(): Promise<void> {
    this.#read().catch((error) => this.onerror?.(error)).finally(() => this.close());
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    if (this.#isOpen && this.#unsent.push(encoder.encode(serializeMessage(message))) === 1) this.#write();
    return Promise.resolve();
  }

  close(): Promise<void> {
    if (this.#isOpen) {
      this.#isOpen = false;
      this.onclose?.();
      this.#closed.resolve();
    }
    return this.closed;
  }

  async #read(): Promise<void> {
    const lines = new BoundedLines(
      LIMITS.messageBytes,
      (line) => this.#receive(line),
      (id) => this.#refuse(id as RequestId | undefined),
    );
    const buffer = new Uint8Array(READ_BYTES);
    for (let count; (count = await Deno.stdin.read(buffer)) !== null;) lines.push(buffer.subarray(0, count));
  }

  #receive(line: string): void {
    try {
      if (line.trim() !== "") this.onmessage?.(deserializeMessage(line));
    } catch (error) {
      // JSON's own message would quote the line, which may hold a secret.
      this.onerror?.(error instanceof SyntaxError ? new Error("A message is not JSON.") : error as Error);
    }
  }

  #refuse(id: RequestId | undefined): void {
    const message = `The message is over the limit of ${formatBytes(LIMITS.messageBytes)}. Pass a file's path instead.`;
    this.send({ jsonrpc: "2.0", id, error: { code: ProtocolErrorCode.InvalidRequest, message } });
  }

  /** Waits for a slow client, as Node does on a pipe. */
  #write(): void {
    try {
      while (this.#unsent.length > 0) {
        const rest = this.#unsent[0].subarray(Deno.stdout.writeSync(this.#unsent[0]));
        if (rest.length > 0) this.#unsent[0] = rest;
        else this.#unsent.shift();
      }
    } catch (error) {
      // A client may hand us a pipe that does not block.
      if (error instanceof Deno.errors.WouldBlock) setTimeout(() => this.#write(), 1);
      else this.close();
    }
  }
}
