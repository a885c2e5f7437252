import assert from "node:assert/strict";
import { join } from "node:path";
import { Home } from "../../src/home/home.ts";
import { updateTrust } from "../../src/trust/record.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

sandboxTest("a trusted project's tool wins over the user's, there and nowhere else", async (box) => {
  box.save("tool_deploy.ts", toolFile("deploy", `return "user";`));
  box.save(join(box.project, ".mcp", "tools", "tool_deploy.ts"), toolFile("deploy", `return "project";`));
  assert.equal(await box.ok("call", "deploy"), "user");
  const trust = { since: "", review: false, definitions: [] };
  updateTrust(new Home(box.home), ({ projects }) => projects[box.project] = trust);
  assert.equal(await box.ok("call", "deploy"), "project");
  assert.equal(await box.ok("call", "deploy", { cwd: box.userHome }), "user");
});
