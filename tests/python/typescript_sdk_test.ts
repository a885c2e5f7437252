// The TypeScript agent SDK, in a program of its own that has none of this repository's settings.
import assert from "node:assert/strict";
import { join } from "node:path";
import { REPO } from "../support/program.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { usePython } from "./support.ts";

const EXAMPLE = join(REPO, "examples", "agents", "agent.ts");

sandboxTest("the TypeScript SDK's example calls tools in both languages", async (box) => {
  usePython(box, "oldest");
  box.save("tool_dates.py", Deno.readFileSync(join(REPO, "examples", "tool_dates.py")));
  box.save("tool_other.ts", toolFile("other"));
  await box.ok("check");
  // Only this download gets the machine's own settings for reaching the registry.
  const download = { args: ["cache", "--quiet", "--no-config", EXAMPLE], env: { DENO_DIR: box.env.DENO_DIR } };
  assert.ok((await new Deno.Command(Deno.execPath(), download).spawn().status).success);
  async function agent(...args) {
    const { stdout, stderr } = await new Deno.Command(Deno.execPath(), {
      args: ["run", "-A", "--quiet", "--no-config", "--cached-only", EXAMPLE, ...args],
      cwd: box.project,
      clearEnv: true,
      env: box.env,
    }).output();
    return new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  }
  assert.equal(await agent("days_between", `{"start":"2024-02-01","end":"2024-03-01"}`), "29\n");
  assert.equal(await agent("other"), `"other"\n`);
  assert.match(await agent("days_between"), /^Input validation failed/);
});
