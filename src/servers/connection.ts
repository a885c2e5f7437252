// One session with one server, from its start to its end.
import {
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SERVER_INFO_META_KEY,
  SseError,
  StreamableHTTPClientTransport,
  type Tool as McpTool,
  type Transport,
} from "@modelcontextprotocol/client";
import { isObject, type JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { messageOf } from "../base/problem.ts";
import { hang, shorten } from "../base/text.ts";
import { VERSION } from "../base/version.ts";
import { within } from "../base/waiting.ts";
import { describeEnding } from "../process/ending.ts";
import type { Environment } from "../home/environment.ts";
import type { Log } from "../home/log.ts";
import type { Outcome, Progress } from "../runtimes/runtime.ts";
import type { Endpoint } from "./definition.ts";
import { NEEDS_SIGN_IN } from "./entries.ts";
import { type Fault, ServerFailure } from "./failure.ts";
import { greetLocal, greetRemote, isDenial, type Negotiation, statusOf } from "./handshake.ts";
import { ServerProcess } from "./server_process.ts";

/** Our own limits apply instead of the SDK's. */
const NO_TIMEOUT = { timeout: 2 ** 31 - 1 };
/** The SDK's own schema would refuse the whole list over one bad tool. */
const ANY_OBJECT = {
  "~standard": { version: 1, vendor: "mcp-discovery", validate: (value: unknown) => ({ value: Object(value) }) },
} as const;
const TRY_AGAIN = "The next call tries it again, and so does `mcp-discovery check`. `mcp-discovery logs` may say more.";
const NOT_FOUND = "Give its command's full path, or run `mcp-discovery setup` in a shell that finds the command.";

export interface ConnectionOptions {
  /** What a local server gets besides its own variables. */
  environment: Environment;
  log: Log;
  redact(text: string): string;
  onToolsChanged(): void;
}

/** The server has forgotten this session, so the call did not run. */
export class SessionExpired extends Error {}

export class Connection {
  readonly #lost = Promise.withResolvers<Fault | undefined>();
  /** Resolves if the server goes, or stops being of use, before `close`: to the fault, if it is one. */
  readonly lost = this.#lost.promise;
  readonly #onProgress = new Map<unknown, (progress: Progress) => void>();
  readonly #definitions = new Map<string, McpTool>();
  /** What is waiting for the server, to be told if it is lost. */
  readonly #waiting = new Set<(failure: ServerFailure) => void>();
  #fault?: Fault;
  #client?: Client;
  #process?: ServerProcess;
  #lastToken = 0;
  #isClosed = false;

  constructor(private readonly endpoint: Endpoint, private readonly options: ConnectionOptions) {}

  get isUsable(): boolean {
    return !this.#fault && !this.#isClosed;
  }

  get serverName(): string | undefined {
    return this.#client?.getServerVersion()?.name;
  }

  /** Resolves to the server's tools, as it lists them. Throws a `ServerFailure`. */
  async open(seconds: number): Promise<unknown[]> {
    const giveUp = (): void => void this.#lose(`did not list its tools within ${seconds} s`);
    const timer = setTimeout(giveUp, seconds * 1000);
    try {
      return await this.#unlessLost(this.#greet().then(() => this.listTools()));
    } catch (error) {
      throw this.#explain(error, this.#process ? "could not be started" : "could not be reached");
    } finally {
      clearTimeout(timer);
    }
  }

  async listTools(): Promise<unknown[]> {
    const tools: unknown[] = [];
    const cursors = new Set<unknown>();
    let cursor: unknown;
    while (!cursors.has(cursor)) {
      cursors.add(cursor);
      const page = await this.#listPage(cursor);
      if (!Array.isArray(page.tools)) throw new Error("its answer to tools/list holds no list");
      if (tools.length + page.tools.length > LIMITS.serverTools) {
        throw new Error(`it lists more than ${LIMITS.serverTools} tools`);
      }
      tools.push(...page.tools);
      cursor = page.nextCursor || undefined;
    }
    // Over HTTP, a schema can ask for arguments to be repeated in headers. Results are not ours to judge.
    for (const tool of tools.filter(isObject) as McpTool[]) {
      this.#definitions.set(tool.name, { name: tool.name, inputSchema: tool.inputSchema });
    }
    return tools;
  }

  /** Throws a `ServerFailure` if the server is lost, and `SessionExpired`. */
  async call(name: string, args: JsonObject, signal: AbortSignal, report: (p: Progress) => void): Promise<Outcome> {
    // The SDK's own bookkeeping drops progress that arrives together with the result.
    const progressToken = ++this.#lastToken;
    this.#onProgress.set(progressToken, report);
    try {
      const params = { name, arguments: args, _meta: { progressToken } };
      const options = { ...NO_TIMEOUT, signal, toolDefinition: this.#definitions.get(name) };
      return { kind: "content", result: forAnyClient(await this.#unlessLost(this.#client!.callTool(params, options))) };
    } catch (error) {
      if (signal.aborted) return { kind: "error", message: "The call was cancelled." };
      if (error instanceof ProtocolError) {
        return { kind: "error", message: error.message, protocolError: { code: error.code, data: error.data } };
      }
      const status = statusOf(error);
      // The protocol says 404, and many servers say 400.
      if ((status === 404 || status === 400) && this.#client!.transport?.sessionId) throw new SessionExpired();
      // An answer that makes no sense, or "too many requests", fails its own call and leaves the session as it is.
      if (error instanceof SdkError && !isDenial(error) && error.code !== SdkErrorCode.ConnectionClosed) {
        return { kind: "error", message: `The server's answer cannot be used: ${this.#causeOf(error)}` };
      }
      throw this.#explain(error, "failed");
    } finally {
      this.#onProgress.delete(progressToken);
    }
  }

  /** Gives up on a server that does not answer a simple question. Any answer will do, even an error. */
  async checkPulse(seconds: number): Promise<void> {
    const answered = this.#unlessLost(this.#listPage(undefined)).then(() => true, () => true);
    if (!await within(seconds * 1000, answered)) this.#lose("stopped answering");
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const { transport } = this.#client ?? {};
    if (transport instanceof StreamableHTTPClientTransport) {
      await within(1000, transport.terminateSession().catch(noop));
    }
    await Promise.all([this.#client?.close().catch(noop), this.#process?.stop()]);
  }

  async #greet(): Promise<void> {
    const { endpoint, options: { environment, log, redact } } = this;
    const connect = (transport: Transport, mode: Negotiation): Promise<Client> => this.#connect(transport, mode);
    if (endpoint.transport !== "stdio") return void await greetRemote(endpoint, connect);
    const launch = { ...endpoint, cwd: endpoint.cwd!, env: { ...environment, ...endpoint.env } };
    this.#process = new ServerProcess(launch, log, redact);
    this.#process.ended.then((ending) =>
      this.#lose(redact(describeEnding(ending)), ending.code === "not-started" ? NOT_FOUND : TRY_AGAIN)
    );
    await greetLocal(this.#process, connect);
  }

  async #connect(transport: Transport, mode: Negotiation): Promise<Client> {
    if (!this.isUsable) throw new Error("it was stopped");
    // No roots are offered: servers let them replace the folders that their definition names.
    const client = this.#client = new Client({ name: "mcp-discovery", version: VERSION }, {
      versionNegotiation: { mode },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: this.options.onToolsChanged } },
    });
    // Some servers announce changes without having said that they would.
    client.setNotificationHandler("notifications/tools/list_changed", this.options.onToolsChanged);
    client.setNotificationHandler(
      "notifications/progress",
      ({ params: { progressToken, progress, total, message } }) => {
        this.#onProgress.get(progressToken)?.({ done: progress, total, message });
      },
    );
    await client.connect(transport, NO_TIMEOUT).catch(async (error) => {
      await transport.close().catch(noop);
      throw error;
    });
    client.onerror = (error) => this.#noticeBreak(error);
    return client;
  }

  async #listPage(cursor: unknown): Promise<JsonObject> {
    try {
      const request = { method: "tools/list", params: cursor === undefined ? {} : { cursor } };
      return await this.#client!.request(request, ANY_OBJECT, NO_TIMEOUT) as JsonObject;
    } catch (error) {
      // A server of prompts or resources alone.
      if (error instanceof ProtocolError && !this.#client!.getServerCapabilities()?.tools) return { tools: [] };
      throw error;
    }
  }

  #unlessLost<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#fault) reject(new ServerFailure(this.#fault));
      this.#waiting.add(reject);
      promise.then(resolve, reject).finally(() => this.#waiting.delete(reject));
    });
  }

  #explain(error: unknown, what: string): ServerFailure {
    if (isDenial(error) && this.endpoint.transport !== "stdio") {
      const hasCredentials = Object.keys(this.endpoint.headers).some((name) => /auth|key|token/.test(name));
      return hasCredentials || statusOf(error) === 403
        ? this.#lose(`refused access (HTTP ${statusOf(error)})`, "Check the credentials in its headers.")
        : this.#lose(`is not shared: it ${NEEDS_SIGN_IN}`, "Give it a token in a header, or add it to each agent.");
    }
    return this.#lose(`${what}: ${this.#causeOf(error)}`);
  }

  #causeOf(error: unknown): string {
    // The body of a refusal is usually a page of HTML.
    if (statusOf(error) !== undefined) return `it answered with HTTP status ${statusOf(error)}`;
    const cause = messageOf(Object(error).cause ?? error).replace(/^error sending request.*\(Connect\): /, "");
    return shorten(this.options.redact(cause).replace(/\s+/g, " "), 500);
  }

  #noticeBreak(error: Error): void {
    const giveUp = (): void => void this.#lose("dropped the connection");
    if (error instanceof SseError) {
      // On this transport the stream is the session. Proxies end idle ones, which is nobody's fault.
      if (this.#onProgress.size === 0) this.#lost.resolve(undefined);
      giveUp();
    } else if (this.#onProgress.size > 0 && /^SSE stream disconnected/.test(error.message)) {
      // It may be only the stream of notifications that broke, so the calls fail only if the server has gone.
      this.#listPage(undefined).catch((second) => second instanceof ProtocolError || giveUp());
    }
  }

  /** The first reason stands. */
  #lose(reason: string, hint = TRY_AGAIN): ServerFailure {
    const output = this.#process?.lastOutput;
    const fault = this.#fault ??= { reason: output ? hang(`${reason}. It printed:\n${output}`, "    ") : reason, hint };
    if (!this.#isClosed) this.#lost.resolve(fault);
    for (const reject of this.#waiting) reject(new ServerFailure(fault));
    return new ServerFailure(fault);
  }
}

function noop(): void {}

/** Takes out what belongs to the session with the server, and what only the modern protocol can carry. */
function forAnyClient({ _meta, structuredContent, ...rest }: JsonObject): (Outcome & { kind: "content" })["result"] {
  const { [SERVER_INFO_META_KEY]: _, ...meta } = Object(_meta);
  const content = rest.content as JsonObject[] ?? [];
  const isOnlyCopy = structuredContent !== undefined && !isObject(structuredContent) && content.length === 0;
  return {
    ...rest,
    content: isOnlyCopy ? [{ type: "text", text: JSON.stringify(structuredContent) }] : content,
    ...isObject(structuredContent) && { structuredContent },
    ...Object.keys(meta).length > 0 && { _meta: meta },
  };
}
