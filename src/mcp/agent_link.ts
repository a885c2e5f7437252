// The JSON-RPC messages to and from one agent, on its standard streams. The SDK's own transport needs Node's streams,
// which take as long to load as the rest of Deno does, and stops reading for good at a message that is too long.
import { attempt } from "../base/files.ts";
import { isObject, type JsonObject, parseKeepingDigits } from "../base/json.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { Channel } from "../process/channel.ts";
import type { Pipe } from "../process/pipes.ts";

export type Id = string | number;

/** Any JSON object. What is looked at is named here, and may be of any type. */
export interface Message {
  jsonrpc?: "2.0";
  id?: Id;
  method?: string;
  params?: JsonObject & { _meta?: JsonObject };
  result?: JsonObject;
  error?: { code: number; message: string; data?: unknown };
}

export interface LinkListener {
  /** `line` is the message exactly as it was sent. */
  onMessage(message: Message, line: string): void;
  onMalformed(): void;
}

const INVALID_REQUEST = -32600;
/** Keys of `_meta`. */
export const PROTOCOL_VERSION = "io.modelcontextprotocol/protocolVersion";
export const CLIENT_CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";
export const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";

export class AgentLink {
  readonly #ended = Promise.withResolvers<void>();
  /** Resolves when the agent has stopped sending. */
  readonly ended = this.#ended.promise;
  protected channel!: Channel;
  protected listener!: LinkListener;

  constructor(private readonly pipe: Pipe) {}

  /** Nothing is read before this. */
  start(listener: LinkListener): void {
    this.listener = listener;
    const message = `The message is over the limit of ${formatBytes(LIMITS.messageBytes)}. Pass a file's path instead.`;
    this.channel = new Channel(this.pipe, LIMITS.messageBytes, {
      onLine: (line) => this.receive(line),
      onTooLong: (id) => this.send(errorAnswer(id as Id, INVALID_REQUEST, message)),
      untilReady: () => this.afterRead(),
    });
    this.channel.ended.then(() => (this.afterRead(), this.#ended.resolve()));
  }

  /** `line` is its JSON, where the sender has that already. */
  send(message: Message, line: string = JSON.stringify(message)): void {
    const isDispensable = /\/(progress|updated)$/.test(message.method ?? "");
    if (!(isDispensable && this.isBackedUp)) this.channel.send(line);
  }

  get isBackedUp(): boolean {
    return this.channel.unsentBytes > LIMITS.messageBytes;
  }

  drained(): Promise<void> {
    return this.channel.drained();
  }

  protected receive(line: string): void {
    const message = parseMessage(line);
    if (message) this.listener.onMessage(message, line);
    else this.listener.onMalformed();
  }

  /** An agent that has stopped reading is not listened to either, so what waits for it stays bounded. */
  protected afterRead(): Promise<void> | undefined {
    return this.isBackedUp ? this.drained() : undefined;
  }
}

export function parseMessage(line: string): Message | undefined {
  const message = attempt(() => parseKeepingDigits(line, [["params", "arguments"]]));
  return isObject(message) ? message : undefined;
}

/** From 2026-07-28 on, each request says which revision of the protocol it is in. */
export function isModernRequest({ params }: Message): boolean {
  return params?._meta?.[PROTOCOL_VERSION] !== undefined;
}

/** Once accepted, such a request holds for the rest of the conversation, so whoever takes that over is sent it again. */
export function isStanding(method: string): boolean {
  return /^(initialize|logging\/setLevel|resources\/(un)?subscribe)$/.test(method);
}

export function errorAnswer(id: Id | undefined, code: number, message: string): Message {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

/** A tool's failure is a result, so that the model reads it. */
export function failedCall(id: Id | undefined, text: string, isModern: boolean): Message {
  const result = { content: [{ type: "text", text }], isError: true, ...isModern && { resultType: "complete" } };
  return { jsonrpc: "2.0", id, result };
}
