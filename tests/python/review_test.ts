import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sandboxTest } from "../support/sandbox.ts";
import { haveFrameworks, pythonTool, usePython } from "./support.ts";

sandboxTest("under review, no Python helper, uv or .venv is run before approval", async (box) => {
  const mark = join(box.project, "mark");
  const saveProgram = (path) => box.saveScript(path, `: > '${mark}'`);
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
  saveProgram(join(box.tools, ".venv/bin/python"));
  box.save(".venv/pyvenv.cfg", "home = /usr/bin\n");
  assert.deepEqual(await waiting(), [".venv/pyvenv.cfg", "needy/tool_needy.py", "words.py"]);
  assert(!existsSync(mark));
});

sandboxTest("a file that is a whole server waits too, and does not run once `permissions` names it", async (box) => {
  const mark = join(box.project, "mark");
  haveFrameworks(box);
  box.configure({ review: true });
  const savePrice = (price) => box.save("prices.py", `open(${JSON.stringify(mark)}, "w")\nPRICE = "${price}"\n`);
  savePrice("three");
  box.save(
    "tool_shop.py",
    `from mcp.server import MCPServer\nimport prices\napp = MCPServer("x")
@app.tool()\ndef price(): return prices.PRICE\n@app.prompt()\ndef haggle(): return prices.PRICE\n`,
  );
  assert.deepEqual((await box.json("check")).map(({ code }) => code), ["waiting"]);
  assert(!existsSync(mark));
  await box.ok("approve", "--all", "--yes");
  const client = await box.connect();
  assert.equal(await client.text("price"), "three");

  Deno.removeSync(mark);
  savePrice("four");
  await assert.rejects(client.sdk.getPrompt({ name: "shop_haggle" }));
  assert.match(await client.error("price"), /prices.py: .*waiting for approval/);
  assert(!existsSync(mark));
  await box.ok("approve", "prices.py", "--yes");
  assert.equal(await client.text("price"), "four");

  box.configure({ permissions: { "*": "none" } });
  assert.match(await client.error("price"), /cannot be confined/);
});
