import assert from "node:assert/strict";
import { sandboxTest } from "../support/sandbox.ts";
import { MockServer, saveClaudeServers } from "../support/sharing.ts";
import { rawSession } from "./support/raw_session.ts";

const ID = "9223372036854775807";

sandboxTest("a large number is a number, and a 64-bit integer keeps its digits", async (box, t) => {
  const { addr } = Deno.serve(
    { hostname: "127.0.0.1", port: 0, signal: abortAtEnd(box), onListen() {} },
    async (request) => {
      const { id, method } = request.method === "POST" ? await request.json() : {};
      const result = {
        "initialize":
          `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"r","version":"1"}}`,
        "tools/list": `{"tools":[{"name":"id","inputSchema":{"type":"object"}}]}`,
        "tools/call": `{\n"content": [],\n"structuredContent": {"id": ${ID}}\n}`,
      }[method];
      if (!result) return new Response(null, { status: method && id === undefined ? 202 : 405 });
      return new Response(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`, {
        headers: { "content-type": "application/json" },
      });
    },
  );
  const remote = { type: "http", url: `http://127.0.0.1:${addr.port}/` };
  saveClaudeServers(box, { mock: new MockServer(box, "mock").entry(), remote });
  box.configure({ share: { servers: { include: ["*"] } } });
  box.save("tool_half.ts", `/** @mcpTool */ export function half(n: number): number { return n / 2; }`);
  box.save(
    "tool_next.py",
    `from mcp_sdk import mcp_tool\n@mcp_tool\ndef before(n: int) -> dict[str, int]: return {"id": n - 1}\n`,
  );
  box.save("tool_now.py", `from mcp_sdk import mcp_tool\n@mcp_tool\ndef now() -> int: return ${ID}\n`);
  await box.ok("check");
  const session = await rawSession(box);

  await t.step(
    "in TypeScript",
    async () => assert.match(await session.call("half", `{"n":1.8e18}`), /"900000000000000000"/),
  );
  await t.step("from Python", async () => assert.match(await session.call("now"), new RegExp(`"text":"${ID}"`)));
  await t.step("through Python", async () => {
    assert.match(await session.call("before", `{"n":${ID}}`), /"structuredContent":\{"id":9223372036854775806\}/);
    assert.match(await box.ok("call", "before", "--args", `{"n":${ID}}`), /"id": 9223372036854775806/);
  });
  await t.step("to a server", async () => {
    assert.match(await session.call("mock_echo", `{"count":1.8e18}`), /count\W+1800000000000000000/);
  });
  await t.step("from a local server", async () => {
    const result = `{"content":[],"structuredContent":{"id":${ID},"size":1800000000000000000}}`;
    const answer = await session.call("mock_reply", `{"raw":${JSON.stringify(result)}}`);
    assert.ok(answer.includes(result), answer);
  });
  await t.step("from a remote server", async () => {
    const answer = await session.call("remote_id");
    assert.ok(answer.includes(`"structuredContent":{"id":${ID}}`), answer);
  });
});

function abortAtEnd(box) {
  const closing = new AbortController();
  box.defer(() => closing.abort());
  return closing.signal;
}
