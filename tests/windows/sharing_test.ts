import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest } from "../support/sandbox.ts";
import { saveClaudeServers } from "../support/sharing.ts";

const SERVER = `
const answers = {
  "initialize": { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
  "tools/list": { tools: [{ name: "args", inputSchema: { type: "object" } }] },
  "tools/call": { content: [{ type: "text", text: JSON.stringify(Deno.args) }] },
};
for await (const line of process.getBuiltinModule("readline").createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: answers[method] }));
}`;

sandboxTest("a shared server's command may be a batch file on the PATH, as npx is", async (sandbox) => {
  sandbox.env.COMSPEC = Deno.env.get("COMSPEC");
  const folder = join(sandbox.root, "bin");
  sandbox.save(join(folder, "server.js"), SERVER);
  sandbox.save(join(folder, "launcher.cmd"), `@"${Deno.execPath()}" run -A --no-config "%~dp0server.js" %*\r\n`);
  const args = ["plain", "with space", "a&b|c", "C:\\folder\\"];
  saveClaudeServers(sandbox, { batch: { command: "launcher", args, env: { PATH: folder } } });
  const { stdout, stderr } = await sandbox.run("share", "servers", "batch");
  assert.match(stdout, /batch has 1 tool/, stdout + stderr);
  assert.deepEqual(JSON.parse(await sandbox.ok("call", "batch_args")), args);
});
