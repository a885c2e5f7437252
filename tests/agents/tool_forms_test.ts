import assert from "node:assert/strict";
import { haveLibraries } from "../support/libraries.ts";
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
];

sandboxTest("Codex calls a tool of each form, saved in the middle of its conversation", async (sandbox) => {
  haveAgents(sandbox, ["codex"]);
  haveLibraries(sandbox, "zod");
  await sandbox.ok("setup", "--yes");

  await converse(sandbox, "codex", async (model) => {
    for (const { file, text, call, result } of FORMS) {
      sandbox.save(file, text);
      assert.match(await model.call("discovery_search", { query: call.id }), /input_schema/);
      assert.match(await model.call("discovery_call", call), result);
    }
  });
});
