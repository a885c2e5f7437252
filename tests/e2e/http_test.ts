import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { LIMITS } from "../../src/base/limits.ts";
import { CLIENT_KINDS } from "../support/client.ts";
import { connectHttp, serveHttp } from "../support/http.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { isAlive, until } from "../support/wait.ts";

const INITIALIZE = {
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } },
};
const WAITS = `
/** @mcpTool */
export async function waits(name: string, context: ToolContext) {
  context.progress(1);
  Deno.writeTextFileSync(name + ".began", String(Deno.pid));
  await new Promise((resolve) => context.signal.addEventListener("abort", resolve));
  Deno.writeTextFileSync(name + ".cancelled", "");
}`;

sandboxTest("serve --http", async (sandbox, t) => {
  sandbox.save("tool_waits.ts", WAITS);
  const server = await serveHttp(sandbox, [], { env: { DENO_SERVE_ADDRESS: "tcp:127.0.0.2:0" } });
  const tokenFile = join(sandbox.home, "http_token");
  const hasLeft = (name) => until(name, () => existsSync(join(sandbox.project, name)));

  /** Not `fetch`, which would not send a Host of our choosing. */
  function post(message, extra = {}, { url = server.url, method = "POST" } = {}) {
    const headers = Object.entries({
      authorization: `Bearer ${server.token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...extra,
    }).filter(([, value]) => value !== undefined);
    const body = typeof message === "object" ? JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }) : message;
    return new Promise((resolve, reject) => {
      request(url, { method, headers: Object.fromEntries(headers), agent: false }, (response) => {
        const session = { "mcp-session-id": response.headers["mcp-session-id"] };
        response.resume().on("close", () => resolve({ status: response.statusCode, session }));
      }).on("error", reject).end(body);
    });
  }
  const statusOf = async (...args) => (await post(...args)).status;

  await t.step("it listens on loopback, and keeps its token private", () => {
    assert.equal(server.url.hostname, "127.0.0.1");
    assert.equal(Deno.statSync(tokenFile).mode & 0o777, 0o600);
    assert(!server.output.includes(server.token));
  });

  await t.step("a request needs the token, a local Host and no foreign Origin", async () => {
    for (
      const [headers, status] of [
        [{}, 200],
        [{ authorization: `bearer ${server.token}`, host: `localhost:${server.url.port}` }, 200],
        [{ origin: "http://localhost:3000" }, 200],
        [{ authorization: undefined }, 401],
        [{ authorization: "Bearer " }, 401],
        [{ authorization: `Bearer ${server.token.slice(0, -1)}` }, 401],
        [{ authorization: `Basic ${server.token}` }, 401],
        [{ host: "evil.example" }, 403],
        [{ host: "localhost.evil.example" }, 403],
        [{ origin: "https://evil.example" }, 403],
        [{ origin: "null" }, 403],
      ]
    ) assert.equal(await statusOf(INITIALIZE, headers), status, JSON.stringify(headers));
    const { session } = await post(INITIALIZE);
    for (const method of ["GET", "DELETE"]) {
      assert.equal(await statusOf(undefined, { ...session, authorization: undefined }, { method }), 401);
    }
  });

  await t.step("a malformed request gets an error", async () => {
    assert.equal(await statusOf("{"), 400);
    assert.equal(await statusOf({ method: "tools/list" }), 400);
    assert.equal(await statusOf({ method: "tools/list" }, { "mcp-session-id": "unknown" }), 404);
    assert.equal(await statusOf(INITIALIZE, { "content-type": "text/plain" }), 415);
    assert.equal(await statusOf(INITIALIZE, {}, { url: new URL("/", server.url) }), 404);
    assert.equal(await statusOf("{}", { "content-length": String(LIMITS.messageBytes + 1) }), 413);
  });

  for (const kind of CLIENT_KINDS) {
    await t.step(`a ${kind} client hears of changes, and can cancel`, async () => {
      const client = await connectHttp(sandbox, server, kind);
      await until("the first list is whole", async () => String(await client.ids()) === "waits");
      await client.expectIds([kind, "waits"], () => sandbox.save("tool_new.ts", toolFile(kind)));
      assert.equal(await client.text(kind), kind);
      await client.expectIds(["waits"], () => Deno.removeSync(join(sandbox.tools, "tool_new.ts")));

      const cancellation = new AbortController();
      const options = { signal: cancellation.signal, onprogress: () => cancellation.abort() };
      await assert.rejects(client.call("waits", { name: kind }, options));
      await hasLeft(`${kind}.cancelled`);
    });
  }

  await t.step("a cancelled call's response ends, and so do the calls of a session that is deleted", async () => {
    const { session } = await post(INITIALIZE);
    const ends = {
      cancel: () => post({ id: undefined, method: "notifications/cancelled", params: { requestId: 1 } }, session),
      delete: () => post(undefined, session, { method: "DELETE" }),
    };
    for (const [name, end] of Object.entries(ends)) {
      let hasEnded = false;
      const call = { method: "tools/call", params: { name: "waits", arguments: { name } } };
      post(call, session).then(() => hasEnded = true);
      await hasLeft(`${name}.began`);
      await end();
      await hasLeft(`${name}.cancelled`);
      await until("the response ends", () => hasEnded);
    }
    assert.equal(await statusOf({ method: "ping" }, session), 404);
  });

  await t.step("abandoned sessions make way, and one that is listening stays", async () => {
    const listening = await connectHttp(sandbox, server);
    const { session } = await post(INITIALIZE);
    for (let count = 0; count < LIMITS.idleHttpSessions + 5; count++) await post(INITIALIZE);
    assert.equal(await statusOf({ method: "ping" }, session), 404);
    assert.deepEqual(await listening.ids(), ["waits"]);
  });

  await t.step("a new token applies at once, and one that others can read is refused", async () => {
    const old = server.token;
    Deno.writeTextFileSync(tokenFile, `\ufeff${server.token = "a".repeat(40)}\r\n`);
    assert.equal(await statusOf(INITIALIZE, { authorization: `Bearer ${old}` }), 401);
    assert.equal(await statusOf(INITIALIZE), 200);
    Deno.chmodSync(tokenFile, 0o644);
    assert.equal(await statusOf(INITIALIZE), 500);
    assert.match((await sandbox.run("serve", "--http", "0")).stderr, /chmod 600/);
    Deno.chmodSync(tokenFile, 0o600);
  });

  await t.step("a port that is taken, or is none, is a clear error", async () => {
    const { stderr } = await sandbox.run("serve", "--http", server.url.port);
    assert.match(stderr, /^error: Cannot listen on .*\n.*another port/);
    assert.equal((await sandbox.run("serve", "--http", "web")).code, 2);
  });

  await t.step("SIGTERM ends it and its hosts", async () => {
    const client = await connectHttp(sandbox, server, "modern");
    client.call("waits", { name: "last" }).catch(() => {});
    const host = await until("the call begins", () => Deno.readTextFileSync(join(sandbox.project, "last.began")));
    server.child.kill("SIGTERM");
    assert.equal((await server.child.status).code, 0);
    await until("the host is gone", () => !isAlive(host));
    assert.match(server.output, /^Listening on .*\nThe bearer token is in .*\n$/);
  });
});
