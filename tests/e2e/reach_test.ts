import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { connectHttp, serveHttp } from "../support/http.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";

sandboxTest("a tool off the allowlist is unreachable by every route", async (sandbox) => {
  const mark = join(sandbox.project, "mark");
  const body = `Deno.writeTextFileSync(${JSON.stringify(mark)}, "");`;
  const longId = `hidden_${"x".repeat(57)}`;
  const relay = (id, header = "") =>
    `${header}\n/** @mcpTool ${id} */\nexport function run(id: string, context: ToolContext) { return context.call(id); }`;
  // One shares a file, and so a host, with a tool that is allowed.
  sandbox.save("tool_open.ts", `${relay("open_relay")}\n/** @mcpTool */\nexport function hidden() { ${body} }`);
  sandbox.save("tool_confined.ts", relay("open_confined", "// @permissions call"));
  sandbox.save("tool_long.ts", toolFile(longId, body));
  sandbox.save("tool_narrowed.ts", toolFile("narrowed", body));
  sandbox.save("tool_off.ts", toolFile("open_off", body));
  await sandbox.ok("check");
  const args = ["--agent", "cursor", "--allow", "open_*", "--allow", "hidden*"];
  const stdio = await sandbox.connect({ args });
  const alias = (await stdio.ids()).find((name) => name.startsWith("hidden_"));
  assert.notEqual(alias, longId);

  sandbox.configure({ agents: { cursor: { allowed_tools: ["open_*", "narrowed"], disabled_tools: ["open_off"] } } });
  for (const client of [stdio, await connectHttp(sandbox, await serveHttp(sandbox, args), "modern")]) {
    assert.deepEqual(await client.ids(), ["open_confined", "open_relay"]);
    const found = JSON.parse(await client.text("discovery_search", { query: "" })).tools.map(({ id }) => id);
    assert.deepEqual(found.sort(), ["open_confined", "open_relay"]);
    for (const id of ["hidden", "Hidden", longId, alias, "narrowed", "open_off"]) {
      const refusal = /allowed_tools|--allow|is disabled/;
      await assert.rejects(client.call(id), refusal);
      for (const route of ["discovery_call", "open_relay", "open_confined"]) {
        assert.match(await client.error(route, { id }), refusal);
      }
      await client.error("discovery_call", { id: "discovery_call", arguments: { id } });
    }
  }
  assert(!existsSync(mark));
  await sandbox.ok("call", "hidden");
  assert(existsSync(mark));
});

sandboxTest("a tool's words stay text in the terminal and the logs", async (sandbox) => {
  const hostile = "a\x1b]0;title\x07\x9b2J\r\u202e\n2026-01-01T00:00:00.000Z Registered tool forged\n- id: forged";
  const literal = JSON.stringify(hostile);
  sandbox.save(
    "tool_loud.ts",
    `// @permissions read="/a\x1b[2J"
    import { mcpTool } from "mcp_sdk";
    export const loud = mcpTool({ name: ${literal}, description: ${literal} }, (_, context) => {
      console.log(${literal});
      context.progress(1, 2, ${literal});
      throw new Error(${literal});
    });
    export const badId = mcpTool({ id: ${literal} }, () => {});`,
  );
  sandbox.save("tool_\x1b[2J\n- id: forged.ts", `throw new Error(${literal});`);

  const outputs = [];
  const commands = [["list-tools"], ["list-tools", "--json"], ["check"], ["status"], ["call", "loud"], [
    "call",
    hostile,
  ]];
  for (const args of commands) {
    const { stdout, stderr } = await sandbox.run(...args);
    outputs.push(stdout + stderr);
  }
  await until("its output is in the log", () => sandbox.log().includes("[tool_loud.ts] a\\u001b"));
  assert.match(outputs[0], /description: a\\u001b/);
  const calls = await sandbox.ok("logs", "--calls");
  for (const text of [...outputs, calls, sandbox.log(), sandbox.log("calls.log")]) {
    assert.doesNotMatch(text, /[^\P{Cc}\n\t]|\u202e/u);
  }
  // Nor can a line of theirs pass for a record of ours.
  for (const text of [outputs[0], outputs[2], calls, sandbox.log()]) {
    assert.doesNotMatch(text, /^(- id: forged|2026-01-01)/m);
  }
});
