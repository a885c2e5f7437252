// Clients of the protocol up to 2025-11-25. Without a session they could be sent no list changes, and their
// cancellations could not find the call.
import {
  type McpServer,
  type RequestId,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import { LIMITS } from "../../base/limits.ts";
import type { Change } from "../changes.ts";
import type { ToolService } from "../service.ts";
import { refusal } from "./refusal.ts";

interface Session {
  server: McpServer;
  transport: Transport;
  openResponses: number;
}

export class Sessions {
  /** Least recently used first. */
  readonly #sessions = new Map<string, Session>();

  constructor(private readonly service: ToolService) {}

  /** `completed` settles when the response has been sent, or the client has gone. */
  async fetch(request: Request, completed: Promise<unknown>): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    const session = id === null ? await this.#prepare() : this.#use(id);
    if (!session) return refusal(404, "This session has ended. Send initialize to begin another.");
    session.openResponses++;
    completed.catch(() => {}).then(() => session.openResponses--);
    return session.transport.handleRequest(request);
  }

  tellAll(change: Change): void {
    for (const { server } of this.#sessions.values()) this.service.tell(server, change);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map(({ server }) => server.close()));
  }

  #use(id: string): Session | undefined {
    const session = this.#sessions.get(id);
    if (session && this.#sessions.delete(id)) this.#sessions.set(id, session);
    return session;
  }

  /** It is kept only if its first request turns out to be an `initialize`. */
  async #prepare(): Promise<Session> {
    const transport: Transport = new Transport({
      sessionIdGenerator: () => crypto.randomUUID(),
      maxRequestBodySize: LIMITS.messageBytes,
      onsessioninitialized: (id) => {
        this.#makeRoom();
        this.#sessions.set(id, session);
      },
    });
    const session = { server: this.service.createServer(), transport, openResponses: 0 };
    session.server.server.onclose = () => {
      this.#sessions.delete(transport.sessionId ?? "");
      this.service.subscriptions.removeAll(session.server);
    };
    transport.onmessage = (message) => {
      if ("method" in message && message.method === "notifications/cancelled") {
        endResponse(transport, message.params?.requestId as RequestId);
      }
    };
    await session.server.connect(transport);
    return session;
  }

  /** Most clients leave without a word. One that is listening, or waiting for a result, is still there. */
  #makeRoom(): void {
    const idle = [...this.#sessions.values()].filter(({ openResponses }) => openResponses === 0);
    for (const { server } of idle.slice(0, -LIMITS.idleHttpSessions)) server.close().catch(() => {});
  }
}

/** A cancelled request is never answered, so the SDK would hold its connection for as long as the session lasts. */
function endResponse(transport: Transport, id: RequestId): void {
  transport.closeSSEStream(id);
  // This has no stream to go to any more. It makes the transport forget the request.
  transport.send({ jsonrpc: "2.0", id, result: {} }).catch(() => {});
}
