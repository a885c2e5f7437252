// The requests for servers' prompts and resources.
import {
  type McpServer,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { CallFailure } from "../session/errors.ts";
import type { CallOptions } from "../session/limited.ts";
import type { Offers } from "../session/offers.ts";
import { clientOf } from "./clients.ts";
import type { Requests } from "./requests.ts";
import type { Subscriptions } from "./subscriptions.ts";

export interface OfferParts {
  offers: Offers;
  requests: Requests;
  subscriptions: Subscriptions;
  /** Resolves when the lists are worth showing. */
  beforeListing(): Promise<void>;
}

export function handleOffers(mcp: McpServer, { offers, requests, subscriptions, beforeListing }: OfferParts): void {
  const { server } = mcp;
  const list = (key: string, entries: () => JsonObject[]) => async ({ params }: { params?: { cursor?: string } }) => {
    await beforeListing();
    const { items, nextCursor } = pageOf(entries(), params?.cursor);
    return { [key]: items, nextCursor } as never;
  };
  server.setRequestHandler("prompts/list", list("prompts", () => offers.prompts()));
  server.setRequestHandler("resources/list", list("resources", () => offers.resources()));
  server.setRequestHandler("resources/templates/list", list("resourceTemplates", () => offers.templates()));

  const serve = (
    context: ServerContext,
    subject: string,
    work: (options: CallOptions) => Promise<JsonObject>,
    uri?: string,
  ): never =>
    beforeListing().then(() => requests.serve(mcp, context, subject, work)).catch((error) =>
      refuse(error, uri)
    ) as never;
  server.setRequestHandler(
    "prompts/get",
    ({ params: { name, arguments: args } }, context) =>
      serve(context, `prompt ${name}`, (options) => offers.getPrompt(name, args, options)),
  );
  server.setRequestHandler(
    "resources/read",
    ({ params: { uri } }, context) =>
      serve(context, `resource ${uri}`, (options) => offers.readResource(uri, options), uri),
  );
  // Its result can carry no question.
  server.setRequestHandler(
    "completion/complete",
    ({ params }, context) =>
      serve(context, "completion", (options) => offers.complete(params, { ...options, ask: undefined })),
  );

  server.setRequestHandler(
    "resources/subscribe",
    ({ params: { uri } }, context) =>
      subscriptions.add(uri, mcp, clientOf(mcp, context)).then(() => ({}), (error) => refuse(error, uri)),
  );
  server.setRequestHandler(
    "resources/unsubscribe",
    ({ params: { uri } }) => subscriptions.remove(uri, mcp).then(() => ({})),
  );
}

function refuse(error: unknown, uri: string | undefined): never {
  if (!(error instanceof CallFailure)) throw error;
  const { kind, message, protocolError } = error;
  if (kind === "unknown") {
    throw uri === undefined
      ? new ProtocolError(ProtocolErrorCode.InvalidParams, message)
      : new ResourceNotFoundError(uri, message);
  }
  throw new ProtocolError(protocolError?.code ?? ProtocolErrorCode.InternalError, message, protocolError?.data);
}

/** One page holds all that any one server offers. Several agents never ask for a second. */
function pageOf(entries: JsonObject[], cursor = "0"): { items: JsonObject[]; nextCursor?: string } {
  if (!/^\d*$/.test(cursor)) {
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, "This is no cursor of this list.");
  }
  const start = Number(cursor);
  let end = start;
  for (let size = 0; end < entries.length && size < 2 * LIMITS.offerBytes; end++) {
    size += JSON.stringify(entries[end]).length;
  }
  return { items: entries.slice(start, end), nextCursor: end < entries.length ? String(end) : undefined };
}
