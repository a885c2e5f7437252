import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest } from "../support/sandbox.ts";

sandboxTest("a large config is edited in a heap of ten times its size", async (box) => {
  const history = Array.from({ length: 100_000 }, (_, index) => ({ display: `${index}`.padEnd(90), pasted: {} }));
  const text = JSON.stringify({ projects: { work: { history } } }, null, 2);
  const config = box.save(join(box.userHome, ".claude.json"), text);
  const env = { DENO_V8_FLAGS: `--max-old-space-size=${Math.round(10 * text.length / 2 ** 20)}` };

  await box.ok("connect", "claude-code", { env });
  assert.ok(JSON.parse(Deno.readTextFileSync(config)).mcpServers["mcp-discovery"]);
  await box.ok("disconnect", "claude-code", { env });
  assert.ok(Deno.readTextFileSync(config) === text);
});
