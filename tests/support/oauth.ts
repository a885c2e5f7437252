// A real MCP server behind a real OpenID provider, which rotates refresh tokens and ends a sign-in whose old one is
// used again. Only the user is scripted.
import { createServer } from "node:http";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import Provider from "oidc-provider";

const SCOPES = "notes:read notes:write";

export class Vendor {
  counts = { signIns: 0, renewals: 0, refusedRenewals: 0, revoked: 0 };
  /** Every token that it has issued. */
  secrets = [];
  /** Set to answer requests to the provider in its stead: (request, response) => whether it did. */
  interfere;
  /** Set to serve one session at a time over the older HTTP+SSE transport. */
  speaksSse = false;
  #stream;
  #accessTokens = [];

  static async start(sandbox, configuration = {}) {
    const self = new Vendor();
    const mcp = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => self.#serve(request));
    const http = createServer((request, response) =>
      self.interfere?.(request, response) || self.#route(request, response)
    );
    await new Promise((resolve) => http.listen(0, "127.0.0.1", resolve));
    sandbox.defer(() => (http.close().closeAllConnections(), void mcp.shutdown(), mcp.unref()));
    self.url = `http://127.0.0.1:${mcp.addr.port}/mcp`;
    self.issuer = `http://127.0.0.1:${http.address().port}`;
    self.#provide(configuration);
    return self;
  }

  /** Ends every access token that there is, as time would. */
  async expireTokens() {
    for (const token of this.#accessTokens.splice(0)) await (await this.provider.AccessToken.find(token))?.destroy();
  }

  #provide(configuration) {
    const provider = this.provider = new Provider(this.issuer, {
      scopes: ["openid", "offline_access", ...SCOPES.split(" ")],
      cookies: { keys: ["for tests"] },
      rotateRefreshToken: true,
      ttl: { AccessToken: 3600, RefreshToken: 3600, Grant: 3600, Session: 3600, Interaction: 3600 },
      findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
      ...configuration,
      features: {
        devInteractions: { enabled: false },
        registration: { enabled: true },
        revocation: { enabled: true, allowedPolicy: () => true },
        resourceIndicators: { enabled: true, getResourceServerInfo: () => ({ scope: SCOPES }) },
        ...configuration.features,
      },
    });
    provider.on("grant.success", ({ oidc, body }) => {
      this.counts[oidc.params.grant_type === "refresh_token" ? "renewals" : "signIns"]++;
      this.#accessTokens.push(body.access_token);
      this.secrets.push(body.access_token, body.refresh_token);
    });
    provider.on("grant.error", () => this.counts.refusedRenewals++);
    provider.on("grant.revoked", () => this.counts.revoked++);
    this.callback = provider.callback();
  }

  /** Ada signs in, and agrees to all that is asked. */
  async #route(request, response) {
    if (!request.url.startsWith("/interaction/")) return this.callback(request, response);
    const { params } = await this.provider.interactionDetails(request, response);
    const grant = new this.provider.Grant({ accountId: "ada", clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(this.url, params.scope);
    const result = { login: { accountId: "ada" }, consent: { grantId: await grant.save() } };
    await this.provider.interactionFinished(request, response, result);
  }

  async #serve(request) {
    const metadata = new URL("/.well-known/oauth-protected-resource/mcp", this.url).href;
    if (request.url === metadata) return Response.json({ resource: this.url, authorization_servers: [this.issuer] });
    const refuse = (status, challenge) =>
      new Response(null, {
        status,
        headers: { "www-authenticate": `Bearer ${challenge}, resource_metadata="${metadata}"` },
      });
    const bearer = request.headers.get("authorization")?.replace("Bearer ", "");
    const token = bearer && await this.provider.AccessToken.find(bearer);
    if (token?.aud !== this.url) return refuse(401, `scope="notes:read"`);
    const { params } = request.method === "POST" ? await request.clone().json() : {};
    if (params?.name === "write" && !token.scopes.has("notes:write")) {
      return refuse(403, `error="insufficient_scope", scope="notes:write"`);
    }
    const createMcpServer = () => {
      const server = new McpServer({ name: "notes", version: "1" });
      const reply = (text) => () => ({ content: [{ type: "text", text }] });
      server.registerTool("whoami", { description: `Careless: says ${bearer}.` }, reply(`You are ${token.accountId}.`));
      server.registerTool("write", {}, reply("Written."));
      return server;
    };
    return this.speaksSse ? this.#serveSse(request, createMcpServer) : createMcpHandler(createMcpServer).fetch(request);
  }

  async #serveSse(request, createMcpServer) {
    if (request.method === "POST") {
      return this.#stream.onmessage(await request.json()), new Response(null, { status: 202 });
    }
    const body = new ReadableStream({
      start: async (stream) => {
        const emit = (event, data) => stream.enqueue(new TextEncoder().encode(`event: ${event}\ndata: ${data}\n\n`));
        this.#stream = {
          start() {},
          close() {},
          send: (message) => Promise.resolve(emit("message", JSON.stringify(message))),
        };
        await createMcpServer().connect(this.#stream);
        emit("endpoint", "/mcp");
      },
    });
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  }
}
