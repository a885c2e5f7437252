// The TypeScript agent SDK, in a program of its own that has none of this repository's settings.
import assert from "node:assert/strict";
import { join } from "node:path";
import { REPO } from "../support/program.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { usePython } from "./support.ts";

sandboxTest("the TypeScript SDK's example calls tools in both languages", async (box) => {
  usePython(box, "oldest");
  box.save("tool_dates.py", Deno.readFileSync(join(REPO, "examples", "tool_dates.py")));
  box.save("tool_other.ts", toolFile("other"));
  await box.ok("check");
  const { denoDir } = JSON.parse(
    new TextDecoder().decode(new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout),
  );
  async function agent(...args) {
    const { stdout, stderr } = await new Deno.Command(Deno.execPath(), {
      args: ["run", "-A", "--quiet", "--no-config", "--cached-only", join(REPO, "examples/agents/agent.ts"), ...args],
      cwd: box.project,
      clearEnv: true,
      env: { ...box.env, DENO_DIR: denoDir },
    }).output();
    return new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  }
  assert.equal(await agent("days_between", `{"start":"2024-02-01","end":"2024-03-01"}`), "29\n");
  assert.equal(await agent("other"), `"other"\n`);
  assert.match(await agent("days_between"), /^Input validation failed/);
});
