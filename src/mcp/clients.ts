// What the client on one connection can do, from what it has declared in either era of the protocol.
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Client, Root } from "../runtimes/exchange.ts";

/** A call waits for this before its server starts, and some clients declare roots and never answer. */
const ROOTS_MS = 2000;

const clients = new WeakMap<McpServer, Client>();

/** A modern request says for itself what its client can do. */
function declaredIn({ mcpReq }: ServerContext): ClientCapabilities | undefined {
  return Object(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY];
}

export function isModern(context: ServerContext): boolean {
  return declaredIn(context) !== undefined;
}

export function clientOf(mcp: McpServer, context: ServerContext): Client {
  const declared = declaredIn(context);
  const known = clients.get(mcp);
  if (known && !declared) return known;
  const client = Object.assign(known ?? {}, declared ? abilitiesOf(declared) : legacyClient(mcp));
  clients.set(mcp, client);
  return client;
}

export function abilitiesOf({ elicitation, roots }: ClientCapabilities): Client {
  // One that names no mode takes forms.
  const modes = elicitation &&
    { form: elicitation.form || !elicitation.url ? {} : undefined, url: elicitation.url && {} };
  return { elicitation: modes, hasRoots: roots !== undefined };
}

function legacyClient({ server }: McpServer): Client {
  const abilities = abilitiesOf(server.getClientCapabilities() ?? {});
  let roots: Promise<Root[]> | undefined;
  server.setNotificationHandler("notifications/roots/list_changed", () => void (roots = undefined));
  const askForRoots = (): Promise<Root[]> =>
    server.listRoots(undefined, { timeout: ROOTS_MS }).then((answer) => answer.roots, () => []);
  return {
    ...abilities,
    roots: abilities.hasRoots ? () => roots ??= askForRoots() : undefined,
    onElicitationComplete: (params) =>
      void server.notification({ method: "notifications/elicitation/complete", params }).catch(() => {}),
  };
}
