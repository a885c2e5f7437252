// The behaviour suite covers `context.ask` in each language. These are the cases that only TypeScript has.
import assert from "node:assert/strict";
import { ToolModule } from "../../src/runtimes/deno/tool_module.ts";
import { connectAnswering } from "../support/client.ts";
import { haveLibraries } from "../support/libraries.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";

sandboxTest("a confined tool asks with a zod schema, and gets what zod made of the answer", async (box) => {
  haveLibraries(box, "zod");
  box.save(
    "tool_book.ts",
    `/** @permissions none */
    import { z } from "zod";
    import type { ToolContext } from "mcp_sdk";
    /** @mcpTool */
    export function book(context: ToolContext) {
      return context.ask("Where to?", z.object({ city: z.string().trim(), size: z.enum(["s", "m"]).default("m") }));
    }`,
  );
  assert.deepEqual(await box.json("check"), []);
  const agent = await connectAnswering(box, () => ({ action: "accept", content: { city: " Oslo " } }));
  assert.deepEqual(JSON.parse(await agent.text("book")), { action: "accept", content: { city: "Oslo", size: "m" } });
});

Deno.test("a host sends no question to a parent that has not said that it hears them", async () => {
  const sent = [];
  const module = new ToolModule((reply) => sent.push(reply), () => Promise.resolve({ run: ({ ask }) => ask("Sure?") }));
  module.receive({ type: "load", path: "/tool_run.ts", files: [], cwd: "/", inspect: false });
  await until("it has loaded", () => sent.length === 1);
  module.receive({ type: "call", call: 1, binding: `{"export":"run","parameters":["context"]}`, arguments: {} });
  await until("it has answered", () => sent.length === 2);
  assert.deepEqual(sent[1], { type: "result", call: 1, outcome: { kind: "value", value: { action: "unavailable" } } });
});
