import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

sandboxTest("under review, nothing new or changed runs until it is approved", async (sandbox, t) => {
  const mark = join(sandbox.project, "mark");
  const leaveMark = `Deno.writeTextFileSync(${JSON.stringify(mark)}, "");`;
  const old = sandbox.save("tool_old.ts", toolFile("old"));
  const client = await sandbox.connect();
  assert.equal(await client.text("old"), "old");

  await t.step("turning it on takes away nothing that was running", async () => {
    sandbox.configure({ review: true });
    assert.deepEqual(await sandbox.json("approve"), []);
    assert.equal(await client.text("old"), "old");
  });

  const helper = sandbox.save("lib/words.ts", `${leaveMark}\nexport const word = "one";\n`);
  const file = sandbox.save("tool_new.ts", toolFile("new", "return word;", `import { word } from "./lib/words.ts";`));
  const script = sandbox.save("tool_script.sh", `#!/bin/sh\n# Hides.\n# @mcpTool\necho hi # \x1b[2K\u200b\n`);

  await t.step("new files wait, which is no error, and are shown with their helpers", async () => {
    const { code, stdout } = await sandbox.run("check", sandbox.tools, "--json");
    assert.equal(code, 0);
    assert.deepEqual(JSON.parse(stdout).map(({ file, code }) => [file, code]), [[file, "waiting"], [
      script,
      "waiting",
    ]]);
    assert.match(await client.error("discovery_call", { id: "new" }), /tool_new.ts: .*waiting for approval/);
    assert.match(await sandbox.ok("status"), /^Problems: 0\nWaiting for approval: 2\n.*tool_new\.ts/m);
    assert.match(await sandbox.ok("new", "draft"), /Run: mcp-discovery approve .*tool_draft\.ts/);
    Deno.removeSync(join(sandbox.tools, "tool_draft.ts"));
    const shown = await sandbox.run("approve", "--all");
    assert.equal(shown.code, 1);
    assert(shown.stdout.includes(`${helper} (new, used by ${file})\n+Deno.writeTextFileSync`), shown.stdout);
    assert(shown.stdout.includes("+echo hi # \\u001b[2K\\u200b\n"), shown.stdout);
    assert(!existsSync(mark));
  });

  await t.step("approving a file brings it to open sessions, and leaves the others waiting", async () => {
    await client.expectIds(["new", "old"], () => sandbox.ok("approve", "tool_new.ts", "-y"));
    assert.equal(await client.text("new"), "one");
  });

  await t.step("a changed helper holds its tool back, even with no daemon or with broken settings", async () => {
    Deno.removeSync(mark);
    await sandbox.ok("stop");
    sandbox.configure("{");
    sandbox.save(helper, `${leaveMark}\nexport const word = "two";\n`);
    assert.match(await client.error("new"), /words.ts: .*waiting for approval/);
    assert.match((await sandbox.run("check", file)).stdout, /waiting for approval/);
    sandbox.configure({ review: true });
    const [{ change, diff, needed_by }] = await sandbox.json("approve", helper);
    assert.deepEqual([change, needed_by], ["changed", [file]]);
    assert.equal(diff, `@@ -1,2 +1,2 @@\n ${leaveMark}\n-export const word = "one";\n+export const word = "two";`);
    assert(!existsSync(mark));
    await sandbox.ok("approve", "--all", "--yes");
    assert.deepEqual([await client.text("new"), await client.text("script")], ["two", "hi"]);
  });

  await t.step("approved bytes under another name wait again", async () => {
    const link = join(sandbox.tools, "tool_link.ts");
    Deno.symlinkSync(old, link);
    assert.deepEqual((await sandbox.json("approve")).map(({ path }) => path), [link]);
    Deno.removeSync(link);
  });

  await t.step("so does a helper that a script sources, or that is imported by a computed name", async () => {
    sandbox.save(script, `#!/bin/sh\n# Says.\n# @mcpTool\nhere=$(dirname "$0")\n. "$here/lib/a.sh"\necho $word\n`);
    sandbox.save("lib/a.sh", `. "$here/lib/b.sh"`);
    sandbox.save(file, toolFile("new", `return (await import("./lib/" + "words.ts")).word;`));
    await sandbox.ok("approve", "--all", "--yes");
    sandbox.save("lib/b.sh", "word=three");
    sandbox.save(helper, `export const word = "three";`);
    assert.match(await client.error("script"), /b.sh: .*waiting for approval/);
    assert.match(await client.error("new"), /words.ts is waiting for approval/);
    await sandbox.ok("approve", "lib/b.sh", "lib/words.ts", "--yes");
    assert.deepEqual([await client.text("script"), await client.text("new")], ["three", "three"]);
  });

  await t.step("a package that the user agreed to is approved, as it was", async () => {
    await sandbox.ok("package", "pack", script, "--name", "kit", "--version", "1.0.0");
    Deno.removeSync(script);
    await sandbox.ok("package", "install", join(sandbox.project, "kit-1.0.0.mcp.tgz"), "--yes");
    assert.equal(await client.text("script"), "three");
    sandbox.save("kit/lib/b.sh", "word=four");
    assert.match(await client.error("script"), /b.sh: .*waiting for approval/);
  });

  await t.step("`trust --review` does the same for one project, and `approve` works from outside it", async () => {
    sandbox.configure({});
    const word = sandbox.save(join(sandbox.project, "word.ts"), `export default "five";`);
    const deploy = toolFile("deploy", "return word;", `import word from "../../word.ts";`);
    const tool = sandbox.save(join(sandbox.project, ".mcp", "tools", "tool_deploy.ts"), deploy);
    await sandbox.ok("trust", "--review", "--yes");
    assert.match(await sandbox.ok("check"), /3 tools, 1 file waiting for approval/);
    assert.deepEqual((await sandbox.json("approve")).map(({ path }) => path), [tool, word]);
    const approve = () => sandbox.ok("approve", tool, "--yes", { cwd: sandbox.userHome });
    await client.expectIds(["deploy", "new", "old", "script"], approve);
    assert.equal(await client.text("deploy"), "five");
  });
});
