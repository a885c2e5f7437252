// With its default model, Codex lists no server's tools. The model calls them from JavaScript instead.
import assert from "node:assert/strict";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";
import { converse, haveAgents } from "./support/harness.ts";

sandboxTest("Codex in code mode calls a tool, and one saved mid-conversation", async (sandbox) => {
  const { codex } = haveAgents(sandbox, ["codex"]);
  sandbox.save(codex, Deno.readTextFileSync(codex).replace('model = "mock"\n', ""));
  sandbox.save("tool_early.ts", toolFile("early", 'return "early " + 6 * 7;'));
  await sandbox.ok("setup", "--yes");

  await converse(sandbox, "codex", async (model) => {
    const run = (name, args) =>
      model.callByFullName("exec", `text(await tools.mcp__mcp_discovery__${name}(${JSON.stringify(args)}))`);
    assert.equal(model.offered.size, 0);
    await until("Codex has started the server", async () => /early 42/.test(await run("early", {})));
    sandbox.save("tool_late.ts", `/** Late. @mcpTool */ export const late = (n: number) => "late " + 6 * n;`);
    assert.match(await run("discovery_call", { id: "late", arguments: { n: 7 } }), /late 42/);
  }, { waitForTools: false });
});
