import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

const SLOW = "await new Promise((resolve) => setTimeout(resolve, 400));";

sandboxTest("a tool that moves to a file that is slow to load stays listed", async (sandbox, t) => {
  sandbox.save("tool_a.ts", toolFile("mover"));
  sandbox.save("tool_b.ts", toolFile("other"));
  await sandbox.ok("start");
  async function assertMovedTo(name) {
    const tools = await sandbox.json("list-tools");
    assert.equal(tools.find(({ id }) => id === "mover").source, join(sandbox.tools, name));
    assert.doesNotMatch(sandbox.log(), /Removed tool mover/);
  }

  await t.step("from a deleted file", async () => {
    Deno.removeSync(join(sandbox.tools, "tool_a.ts"));
    sandbox.save("tool_b.ts", toolFile("mover", "", SLOW));
    await assertMovedTo("tool_b.ts");
  });

  await t.step("from a file that stays", async () => {
    sandbox.save("tool_c.ts", toolFile("mover", "", SLOW));
    sandbox.save("tool_b.ts", toolFile("other"));
    await assertMovedTo("tool_c.ts");
  });

  await t.step("to a file that no scan has seen yet", async () => {
    const [path, text] = [join(sandbox.tools, "tool_d.ts"), toolFile("mover", "", SLOW)].map((s) => JSON.stringify(s));
    sandbox.save("tool_c.ts", toolFile("third", "", `Deno.writeTextFileSync(${path}, ${text});`));
    await assertMovedTo("tool_d.ts");
  });
});
