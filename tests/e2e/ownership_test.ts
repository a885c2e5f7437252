// What needs a second real user is in tests/second_user.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

sandboxTest("what others can write is refused, with the command that fixes it", async (sandbox, t) => {
  const mark = join(sandbox.project, "mark");
  const leaveMark = `Deno.writeTextFileSync(${JSON.stringify(mark)}, "");`;
  const shared = join(sandbox.root, "it's shared");
  sandbox.save("tool_safe.ts", toolFile("safe"));
  sandbox.save(
    "tool_imports.ts",
    toolFile("imports", undefined, `import ${JSON.stringify(join(shared, "helper.ts"))};`),
  );
  sandbox.save("inner/tool_inner.ts", toolFile("inner", undefined, leaveMark));
  sandbox.save(join(shared, "helper.ts"), leaveMark);
  Deno.symlinkSync(
    sandbox.save(join(shared, "real.ts"), toolFile("linked", undefined, leaveMark)),
    join(sandbox.tools, "tool_linked.ts"),
  );
  const file = sandbox.save("tool_open.ts", toolFile("open", undefined, leaveMark));
  const exposed = { [file]: 0o666, [join(sandbox.tools, "inner")]: 0o1777, [shared]: 0o757 };
  for (const [path, mode] of Object.entries(exposed)) Deno.chmodSync(path, mode);
  const client = await sandbox.connect();
  const runFix = (text) =>
    assert(new Deno.Command("sh", { args: ["-c", /`(chmod .*)`/.exec(text)[1]] }).outputSync().success);

  await t.step("a file, a folder, an import and the target of a link", async () => {
    const problems = await sandbox.json("check");
    assert.deepEqual(problems.map(({ file }) => file).sort(), Object.keys(exposed).sort());
    assert.deepEqual(await client.ids(), ["safe"]);
    assert(!existsSync(mark));
    for (const { hint } of problems) runFix(hint);
    assert.deepEqual((await sandbox.json("list-tools")).map(({ id }) => id), [
      "imports",
      "inner",
      "linked",
      "open",
      "safe",
    ]);
  });

  await t.step("a file opened up later, even with no daemon to see it", async () => {
    await sandbox.ok("stop");
    Deno.chmodSync(file, 0o646);
    runFix(await client.error("open"));
    assert.equal(await client.text("open"), "open");
  });

  await t.step("the home, and what in it decides what runs", async () => {
    for (const path of [sandbox.userHome, sandbox.home, join(sandbox.home, "cache"), sandbox.configure({})]) {
      Deno.chmodSync(path, Deno.statSync(path).mode | 0o002);
      const { code, stderr } = await sandbox.run("call", "safe");
      assert(code === 1 && stderr.startsWith(`error: ${path}: Refused`), stderr);
      runFix(stderr);
    }
  });

  await t.step("doctor gives the same command, and setup its warning", async () => {
    Deno.chmodSync(sandbox.home, 0o707);
    const { ok, checks: [{ check, fix }] } = await sandbox.json("doctor");
    assert.deepEqual([ok, check], [false, "folders"]);
    runFix(`\`${fix}\``);
    assert.match(await sandbox.ok("setup"), /^Whoever can write to .*tools can run code as you.*$/m);
  });

  await t.step("secrets that others can read are a problem", async () => {
    const dotenv = sandbox.save(join(sandbox.home, ".env"), "A=1\n");
    for (const path of [dotenv, sandbox.home, sandbox.userHome]) Deno.chmodSync(path, 0o755);
    assert.deepEqual(await sandbox.json("check"), []);
    Deno.chmodSync(sandbox.root, 0o755);
    const isTemporaryFolderOpen = Deno.statSync(join(sandbox.root, "..")).mode & 0o001;
    assert.deepEqual((await sandbox.json("check")).map(({ file }) => file), isTemporaryFolderOpen ? [dotenv] : []);
  });
});
