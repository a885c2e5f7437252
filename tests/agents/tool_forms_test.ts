import assert from "node:assert/strict";
import { join } from "node:path";
import { haveLibraries } from "../support/libraries.ts";
import { REPO } from "../support/program.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { converse, haveAgents } from "./support/harness.ts";

/** A file in each form, a call of its tool, and what the model must be shown. */
const FORMS = [
  {
    file: "tool_repeat.ts",
    text: `import { z } from "zod";
      const Input = z.object({ word: z.string().trim(), times: z.number().int().default(3) });
      /** Say a word again and again. @mcpTool */
      export function repeat({ word, times }: z.infer<typeof Input>): string { return word.repeat(times); }`,
    call: { id: "repeat", arguments: { word: " ho " } },
    result: /hohoho/,
  },
  {
    file: "tool_quote.sh",
    text: `#!/bin/sh\n# Put a text in brackets.\n# @param text\n# @mcpTool\nprintf '[%s]' "$text"\n`,
    call: { id: "quote", arguments: { text: "$(exit 1)" } },
    result: /\[\$\(exit 1\)\]/,
  },
  {
    file: "tool_kitchen.py",
    text: `from fastmcp import FastMCP
mcp = FastMCP("Kitchen")
@mcp.tool
def grams(ounces: float) -> str:
    """Turn ounces into grams."""
    return f"{ounces * 28.35:.0f} g"
if __name__ == "__main__":
    mcp.run()
`,
    call: { id: "grams", arguments: { ounces: 4 } },
    result: /113 g/,
  },
  {
    file: "tool_bell.ts",
    text: `import { FastMCP } from "fastmcp";
      const server = new FastMCP({ name: "Bell", version: "1.0.0" });
      server.addTool({ name: "ring", description: "Ring the bell.", execute: async () => "ding dong" });
      server.start({ transportType: "httpStream", httpStream: { port: 0 } });`,
    call: { id: "ring", arguments: {} },
    result: /ding dong/,
  },
];

sandboxTest("Codex calls a tool of each form, saved in the middle of its conversation", async (sandbox) => {
  haveAgents(sandbox, ["codex"]);
  haveLibraries(sandbox, "zod");
  const installed = join(REPO, ".tools", "agents");
  Deno.symlinkSync(join(installed, "fastmcp", "venv"), join(sandbox.tools, ".venv"));
  Deno.symlinkSync(join(installed, "fastmcp-js", "node_modules"), join(sandbox.root, "node_modules"));
  await sandbox.ok("setup", "--yes");

  await converse(sandbox, "codex", async (model) => {
    for (const { file, text, call, result } of FORMS) {
      sandbox.save(file, text);
      const search = () => model.call("discovery_search", { query: call.id });
      // A framework can take longer to start than a search waits. The answer then tells the model to try again.
      let found = await search();
      for (let tries = 0; tries < 10 && found.includes("Still loading"); tries++) found = await search();
      assert.match(found, /input_schema/);
      assert.match(await model.call("discovery_call", call), result);
    }
  });
});
