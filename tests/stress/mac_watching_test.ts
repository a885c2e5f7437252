// Windows is watched by the same code.
import assert from "node:assert/strict";
import { join } from "node:path";
import { isWithin } from "../../src/base/files.ts";
import { sleep } from "../../src/base/waiting.ts";
import { changeFilesEveryWay } from "../support/file_changes.ts";
import { PretendMac } from "../support/pretend_mac.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { collect, until } from "../support/wait.ts";

const skill = (name) => `---\nname: ${name}\ndescription: Does ${name}.\n---\n`;

sandboxTest("on a Mac, the watcher sees files change in every way that people change them", (box, t) => {
  new PretendMac(box);
  return changeFilesEveryWay(box, t);
});

sandboxTest("on a Mac, a few roots are watched, and what lies outside them is still followed", async (box, t) => {
  const mac = new PretendMac(box);
  const inProject = (path) => join(box.project, path);
  box.save(join(box.userHome, ".claude.json"), "{}");
  for (let n = 0; n < 40; n++) box.save(join(box.userHome, `.claude/skills/s${n}/SKILL.md`), skill(`s${n}`));
  box.save("kit/deep/tool_a.ts", toolFile("a"));
  box.save(inProject(".mcp.json"), "{}");
  box.save(inProject(".claude/skills/own/SKILL.md"), skill("own"));
  box.save(inProject("name.ts"), `export const id = "before";`);
  box.save(
    inProject(".mcp/tools/tool_named.ts"),
    `import { mcpTool } from "mcp_sdk"; import { id } from "../../name.ts";
     export const tool = mcpTool({ id, description: "Named by the project." }, () => id);`,
  );
  await box.ok("setup", "--yes", "--no-service");
  await box.ok("trust", "--yes");
  const client = await box.connect();
  await until("all is listed", async () => String(await client.ids()) === "a,before");

  await t.step("a file in the project's top folder, and the settings", async () => {
    await client.expectIds(["a", "after"], () => box.save(inProject("name.ts"), `export const id = "after";`));
    await client.expectIds(["after"], () => box.configure({ disabled_tools: ["a"] }));
  });

  await t.step("a new folder of tools or a new skill opens no watch", async () => {
    await box.ok("check");
    const before = mac.watches(box.daemonPid());
    box.save(join(box.userHome, ".claude/skills/late/SKILL.md"), skill("late"));
    await client.expectIds(["after", "b"], () => box.save("new/er/tool_b.ts", toolFile("b")));
    await box.ok("check");
    assert.deepEqual(mac.watches(box.daemonPid()), before);
    assert.ok(before.at(-1).length <= 10, before.at(-1).join("\n"));
  });

  await t.step("folders past the last root", async () => {
    const linked = (n) => join(box.root, "linked", `${n}`);
    for (let n = 10; n < 40; n++) {
      box.save(join(linked(n), "tool_c.ts"), "export {};");
      Deno.symlinkSync(linked(n), join(box.tools, `link${n}`));
    }
    await box.run("check");
    assert.ok(!mac.watches().flat().includes(linked(39)));
    await client.expectIds(["after", "b", "c"], () => box.save(join(linked(39), "tool_c.ts"), toolFile("c")));
    await client.expectIds(["after", "b", "d"], () => box.save(join(linked(39), "tool_c.ts"), toolFile("d")));
  });

  await t.step("logs that the daemon and the hub keep open", async () => {
    for (const [flags, id] of [[[], "e"], [["--calls"], "f"]]) {
      await client.text("b");
      const shown = collect(box.spawn(["logs", "--follow", "-n", "1", ...flags]).stdout);
      await until("the last record is shown", () => shown.text);
      box.save("tool_logged.ts", toolFile(id));
      await client.text(id);
      await until("the new one is shown", () => new RegExp(` ${id}\\s`).test(shown.text));
    }
  });

  await t.step("the page's call log", async () => {
    const ui = box.spawn(["ui", "--no-open"]);
    box.defer(() => (ui.kill(), ui.status));
    const printed = collect(ui.stdout);
    const [, origin, token] = await until("it listens", () => /(http:\S+)\/#token=(\S+)/.exec(printed.text));
    const headers = { authorization: `Bearer ${token}` };
    const events = collect((await fetch(`${origin}/api/changes`, { method: "POST", headers, body: "{}" })).body);
    await until("it has been quiet for a while", async () => {
      events.text = "";
      await sleep(3000);
      return !events.text;
    });
    await client.text("b");
    await until("it is told of the call", () => events.text.includes('"logs"'));
  });

  await t.step("no process watched the home, the project, or a folder that Windows must be able to rename", () => {
    const isWrong = (root) =>
      isWithin(box.userHome, root) || isWithin(box.project, root) || root.startsWith(`${box.tools}/`);
    assert.deepEqual(mac.watches().flat().filter(isWrong), []);
    assert.ok(mac.watches().every((paths) => paths.length <= 16));
  });
});

sandboxTest("on a Mac, a watch that gives no events is noticed, and done without", async (box) => {
  const mac = new PretendMac(box, { isDeaf: true });
  const isReported = async () => /sends no file events/.test((await box.run("check")).stdout);
  box.save("tool_a.ts", toolFile("one"));
  const client = await box.connect();
  await until("it is reported", isReported);
  assert.deepEqual(await client.ids(), ["one"]);
  // A save in place leaves its folder's times as they were.
  await client.expectIds(["two"], () => box.save("tool_a.ts", toolFile("two")));
  box.save("tool_b.ts", toolFile("new"));
  assert.equal(await box.ok("call", "new"), "new");
  mac.set({});
  await until("it is no longer reported", async () => !await isReported());
});
