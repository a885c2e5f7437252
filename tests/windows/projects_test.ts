import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";

sandboxTest("a project is trusted however its path is spelt", async (box) => {
  box.save(join(box.project, ".mcp", "tools", "tool_deploy.ts"), toolFile("deploy"));
  const cwd = join(box.project, "sub");
  Deno.mkdirSync(cwd);
  assert.match(await box.ok("check", { cwd }), /wait for trust/);
  await box.ok("trust", "--yes", cwd.toUpperCase().replaceAll("\\", "/"));
  await box.ok("new", "greet", "--project", { cwd });
  await until("both are listed", async () => /^deploy.*\ngreet/.test(await box.ok("list-tools", "--short", { cwd })));
  assert.equal(await box.ok("call", "deploy", "--cwd", cwd.toLowerCase()), "deploy");
});
