// MCP's stdio framing, on any channel. The SDK's own transport needs Node's streams, which take as long to load as the
// rest of Deno does, and stops reading for good at a message that is too long.
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from "@modelcontextprotocol/server";
import { parseKeepingDigits } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import type { Channel } from "../process/channel.ts";
import { tooLongRequest } from "./refusals.ts";

export class ChannelTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onerror?: Transport["onerror"];
  onclose?: Transport["onclose"];
  #isOpen = true;

  /** `prepare` sees each message first. The message waits for the promise that it gives, if any. */
  constructor(
    private readonly channel: Channel,
    private readonly prepare: (message: JSONRPCMessage) => Promise<unknown> | undefined,
  ) {}

  start(): Promise<void> {
    const { channel } = this;
    channel.listener = {
      onLine: (line) => this.#receive(line),
      onTooLong: (id) => channel.send(tooLongRequest(id)),
      // A client that has stopped reading is not listened to either, so what waits for it stays bounded.
      untilReady: () => this.#isBackedUp() ? channel.drained() : undefined,
    };
    channel.ended.then(() => this.close());
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    const isDispensable = "method" in message && /\/(progress|updated)$/.test(message.method);
    if (this.#isOpen && !(isDispensable && this.#isBackedUp())) this.channel.send(JSON.stringify(message));
    return Promise.resolve();
  }

  close(): Promise<void> {
    if (this.#isOpen) {
      this.#isOpen = false;
      this.onclose?.();
    }
    return Promise.resolve();
  }

  #isBackedUp(): boolean {
    return this.channel.unsentBytes > LIMITS.messageBytes;
  }

  #receive(line: string): void {
    try {
      const message = parseJSONRPCMessage(parseKeepingDigits(line, [["params", "arguments"]]));
      const preparing = this.prepare(message);
      if (preparing) preparing.then(() => this.onmessage?.(message));
      else this.onmessage?.(message);
    } catch (error) {
      // The error's own message would quote the line, which may hold a secret.
      this.onerror?.(new Error(`A message is not ${error instanceof SyntaxError ? "JSON" : "JSON-RPC"}.`));
    }
  }
}
