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
    const shown = await sandbox.run("approve", "--all");
    assert.equal(shown.code, 1);
    assert(shown.stdout.includes(`${helper} (new, used by ${file})\n+Deno.writeTextFileSync`), shown.stdout);
    assert(shown.stdout.includes("+echo hi # \\u001b[2K\\u200b\n"), shown.stdout);
    assert(!existsSync(mark));
  });

  await t.step("approving a file brings it to open sessions, and leaves the others waiting", async () => {
    await client.expectIds(["new", "old"], () => sandbox.ok("approve", "tool_new.ts", "--yes"));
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
  });
});
