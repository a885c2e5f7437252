import assert from "node:assert/strict";
import { join } from "node:path";
import { REPO } from "../support/program.ts";
import { markingRepository, repository } from "../support/projects.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { pythonTool, TOOLS, usePython, UV_FOLDER } from "./support.ts";

sandboxTest("the Python SDK has a project's tools, only where it is trusted", async (box) => {
  usePython(box, "newest", UV_FOLDER);
  box.save("tool_who.ts", toolFile("who", `return "the user";`));
  await box.ok("check");
  async function agent(cwd, ...args) {
    const { stdout, stderr } = await new Deno.Command(join(TOOLS, "newest-venv/bin/python"), {
      args: [join(REPO, "examples/agents/agent.py"), ...args],
      cwd,
      clearEnv: true,
      env: { ...box.env, PYTHONPATH: join(REPO, "sdk/python/src"), PYTHONDONTWRITEBYTECODE: "1" },
    }).output();
    return (new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr)).trim();
  }

  const stranger = markingRepository(box);
  assert.equal(await agent(stranger.cwd), "Name one of these tools: who");
  assert.equal(await agent(stranger.cwd, "who"), `"the user"`);
  assert.deepEqual(stranger.marks(), []);

  const own = repository(box, "own");
  const header = "# /// script\n# dependencies = []\n# ///\nimport os\nfrom names import KEY";
  own.save(".mcp/tools/tool_where.py", pythonTool("where", "return os.environ[KEY]", header));
  own.save(".mcp/tools/names.py", `KEY = "PLACE"\n`);
  own.save(".mcp/.env", "PLACE=the project\n");
  await box.ok("trust", "--yes", { cwd: own.cwd });
  assert.equal(await agent(own.cwd, "where"), `"the project"`);
  assert.equal(await agent(box.project), "Name one of these tools: who");
});
