import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sandboxTest } from "../support/sandbox.ts";
import { pythonTool, usePython } from "./support.ts";

sandboxTest("under review, no Python helper, uv or .venv is run before approval", async (box) => {
  const mark = join(box.project, "mark");
  const saveProgram = (path) => Deno.chmodSync(box.save(path, `#!/bin/sh\n: > '${mark}'\n`), 0o755);
  const waiting = async () => (await box.json("approve")).map(({ path }) => path.slice(box.tools.length + 1));
  saveProgram(join(box.root, "bin", "uv"));
  usePython(box, "oldest", join(box.root, "bin"));
  box.configure({ review: true });
  box.save("needy/tool_needy.py", pythonTool("needy", "pass", `# /// script\n# dependencies = ["six"]\n# ///`));
  box.save("tool_say.py", pythonTool("say", `return word + __import__("la" + "te").word`, "from words import word"));
  box.save("words.py", `open(${JSON.stringify(mark)}, "w")\nword = "one"\n`);
  box.save("late.py", `word = "!"\n`);
  assert.deepEqual(await waiting(), ["needy/tool_needy.py", "tool_say.py", "words.py"]);
  assert(!existsSync(mark));

  await box.ok("approve", "tool_say.py", "--yes");
  const client = await box.connect();
  assert.match(await client.error("say"), /late.py is waiting for approval/);
  await box.ok("approve", "late.py", "--yes");
  assert.equal(await client.text("say"), "one!");

  Deno.removeSync(mark);
  box.save("words.py", `open(${JSON.stringify(mark)}, "w")\nword = "two"\n`);
  assert.match(await client.error("say"), /words.py: .*waiting for approval/);
  saveProgram(".venv/bin/python");
  box.save(".venv/pyvenv.cfg", "home = /usr/bin\n");
  assert.deepEqual(await waiting(), [".venv/pyvenv.cfg", "needy/tool_needy.py", "words.py"]);
  assert(!existsSync(mark));
});
