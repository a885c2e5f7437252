// Streamable HTTP on loopback, in both eras of the protocol.
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  type McpServer,
  originValidationResponse,
} from "@modelcontextprotocol/server";
import { parseJson } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { messageOf } from "../../base/problem.ts";
import { within } from "../../base/waiting.ts";
import type { Log } from "../../home/log.ts";
import type { ToolService } from "../service.ts";
import { listen, LOOPBACK } from "./listen.ts";
import { refusal } from "./refusal.ts";
import { Sessions } from "./sessions.ts";
import type { BearerToken } from "./token.ts";

const ENDPOINT = "/mcp";
/** How long the last answers have to reach their clients. */
const CLOSING_MS = 1000;

export interface HttpServer {
  url: string;
  /** Answers those who are listening for changes, and cancels the calls in flight. */
  close(): Promise<void>;
}

export function serveOverHttp(
  service: ToolService,
  { port, token, log }: { port: number; token: BearerToken; log: Log },
): HttpServer {
  const report = (error: unknown): void => log(`[serve] ${messageOf(error)}`);
  const createServer = (): McpServer => service.createServer();
  const limits = { maxRequestBodySize: LIMITS.messageBytes };
  const modern = createMcpHandler(createServer, { ...limits, legacy: "reject", onerror: report });
  const legacy = new Sessions(service);

  const server = listen(port, async (request, { completed }) => {
    try {
      const refused = screen(request, token);
      if (refused) return refused;
      const isLegacy = await isLegacyRequest(request, undefined, limits);
      if (isLegacy) return await legacy.fetch(request, completed);
      if (request.headers.get("mcp-method") === "subscriptions/listen") {
        await beginListening(service, request, completed);
      }
      return await modern.fetch(request);
    } catch (error) {
      report(error);
      return refusal(500, "The request could not be served. `mcp-discovery logs` says why.");
    }
  });
  service.onChange((change) => {
    if (change.kind === "updated") modern.notify.resourceUpdated(change.uri);
    else modern.notify[`${change.kind}Changed`]();
    legacy.tellAll(change);
  });
  return {
    url: `http://${LOOPBACK}:${server.addr.port}${ENDPOINT}`,
    async close(): Promise<void> {
      await Promise.all([modern.close(), legacy.close()]);
      await within(CLOSING_MS, server.shutdown());
    },
  };
}

/** The SDK answers a modern subscription itself, and the servers behind us have to hear of it too. */
async function beginListening(service: ToolService, request: Request, completed: Promise<unknown>): Promise<void> {
  const listening = service.subscriptions.listen(Object(parseJson(await request.clone().text())).params);
  if (listening) completed.then(listening.end, listening.end);
  await listening?.begun;
}

/** Nothing of a request's body is read until it has passed here. */
function screen(request: Request, token: BearerToken): Response | undefined {
  const fromElsewhere = hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
    originValidationResponse(request, localhostAllowedOrigins());
  if (fromElsewhere) return fromElsewhere;
  // Before the token: a client that looks for OAuth metadata must learn that there is none.
  if (URL.parse(request.url)?.pathname !== ENDPOINT) return refusal(404, `The endpoint is ${ENDPOINT}.`);
  if (token.accepts(request.headers.get("authorization"))) return undefined;
  const message = "Send `Authorization: Bearer TOKEN`, with the token from http_token in mcp-discovery's folder.";
  return refusal(401, message, { "WWW-Authenticate": 'Bearer realm="mcp-discovery"' });
}
