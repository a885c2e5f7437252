import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

sandboxTest("permissions in config.json confine a file, whatever it says itself", async (sandbox, t) => {
  const [notes, secret] = ["notes/a.txt", "secret.txt"].map((path) => sandbox.save(join(sandbox.project, path), "x"));
  const body = `return ${JSON.stringify([notes, secret])}.map((path) => {
    try { return Deno.readTextFileSync(path); } catch (error) { return error.name; }
  }).join();`;
  const save = (line) => sandbox.save("tool_peek.ts", toolFile("peek", body, line));
  const file = save("");
  const client = await sandbox.connect();
  assert.equal(await client.text("peek"), "x,x");

  await t.step("from the very next call, and together with the file's own line", async () => {
    sandbox.configure({ permissions: { "tool_p*": "read=notes" } });
    assert.equal(await client.text("peek"), "x,NotCapable");
    save(`// @permissions read="${secret}" run`);
    assert.equal(await client.text("peek"), "NotCapable,NotCapable");
    assert.deepEqual((await sandbox.json("list-tools")).map(({ rights }) => rights), ["confined: read=notes"]);
  });

  await t.step("while it loads too, and a file that cannot be confined does not run", async () => {
    const mark = join(sandbox.project, "mark");
    sandbox.configure({ permissions: { "*": "read=notes", "tool_typo.ts": "reed=." } });
    const leaveMark = `Deno.writeTextFileSync(${JSON.stringify(mark)}, "");`;
    sandbox.save("tool_eager.ts", toolFile("eager", undefined, leaveMark));
    sandbox.save("tool_typo.ts", toolFile("typo", undefined, leaveMark));
    sandbox.save("tool_snake.py", `open(${JSON.stringify(mark)}, "w")\n`);
    sandbox.save("tool_shell.sh", "#!/bin/sh\n# Says hi.\n# @mcpTool\necho hi\n");
    const problems = await sandbox.json("check");
    assert.deepEqual(problems.map(({ code }) => code), [
      undefined,
      "unconfinable",
      "unconfinable",
      "faulty-permissions",
    ]);
    assert.match(problems[0].hint, /Add write=.* to "\*" in the permissions of config.json/);
    assert(!existsSync(mark));
    for (const name of ["eager.ts", "typo.ts", "snake.py"]) Deno.removeSync(join(sandbox.tools, `tool_${name}`));
  });

  await t.step("the log notes when rights widen", async () => {
    sandbox.configure({});
    assert.equal(await client.text("shell"), "hi");
    assert.equal(await client.text("peek"), "NotCapable,x");
    save("");
    await sandbox.ok("check");
    const lines = [...sandbox.log().matchAll(/Rights widened: (.*)/g)].map(([, line]) => line);
    assert.deepEqual(lines, [`${file} now has read="${secret}" run=*`, `${file} now has all of your rights`]);
  });
});

sandboxTest("an entry may name a folder, and doctor points out one that names nothing", async (sandbox) => {
  sandbox.save("drafts/deep/tool_a.ts", toolFile("a"));
  sandbox.save("drafts_old/tool_b.ts", toolFile("b"));
  for (const folder of ["drafts", "drafts/", "./drafts", join(sandbox.tools, "drafts")]) {
    sandbox.configure({ permissions: { [folder]: "none", "draft/*": "none" } });
    assert.deepEqual((await sandbox.json("list-tools")).map(({ confined }) => confined), [true, false], folder);
  }
  const found = (await sandbox.json("doctor")).checks.filter(({ check }) => check === "permissions");
  assert.deepEqual(found.map(({ detail }) => detail.split(" names")[0]), [`"draft/*"`]);
});
