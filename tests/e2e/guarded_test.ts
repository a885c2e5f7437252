import assert from "node:assert/strict";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

sandboxTest("a tool that may write to a connected agent's config counts as unconfined", async (box) => {
  box.save("tool_a.ts", toolFile("a", "", "// @permissions write=~/.codex"));
  const rights = async () => (await box.json("list-tools"))[0].rights;
  assert.match(await rights(), /^confined/);
  await box.ok("connect", "codex");
  assert.match(await rights(), /^unconfined, as it can write to ~\/\.codex\/config\.toml/);
});
