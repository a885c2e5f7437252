import assert from "node:assert/strict";
import { join } from "node:path";
import { toolFile } from "./sandbox.ts";

// Nothing here asks the daemon to look: each change must reach the client as a notification, from a file event alone.
export async function changeFilesEveryWay(box, t) {
  const client = await box.connect();
  await client.list();
  const at = (name) => join(box.tools, name);
  const elsewhere = (name) => join(box.root, "elsewhere", name);
  const step = (name, body) =>
    t.step(name, async () => {
      await body();
      await client.expectIds([], () => {
        for (const { name } of Deno.readDirSync(box.tools)) Deno.removeSync(at(name), { recursive: true });
      });
    });

  await step("an editor's safe save", async () => {
    await client.expectIds(["one"], () => box.save("tool_a.ts", toolFile("one")));
    await client.expectIds(["two"], () => {
      box.save("tool_a.ts___jb_tmp___", toolFile("two"));
      Deno.renameSync(at("tool_a.ts"), at("tool_a.ts___jb_old___"));
      Deno.renameSync(at("tool_a.ts___jb_tmp___"), at("tool_a.ts"));
      Deno.removeSync(at("tool_a.ts___jb_old___"));
    });
  });

  await step("a rename, into a new subfolder and then to a helper's name", async () => {
    await client.expectIds(["kept"], () => box.save("tool_a.ts", toolFile("kept")));
    Deno.mkdirSync(at("deep/er"), { recursive: true });
    Deno.renameSync(at("tool_a.ts"), at("deep/er/tool_b.ts"));
    assert.equal(await client.text("kept"), "kept");
    assert.deepEqual(await box.json("check"), []);
    await client.expectIds(["kept", "near"], () => box.save("deep/er/tool_c.ts", toolFile("near")));
    await client.expectIds(["near"], () => Deno.renameSync(at("deep/er/tool_b.ts"), at("deep/er/b.txt")));
  });

  await step("an edit to a helper's helper, outside the tools folder", async () => {
    const name = (id) => box.save(elsewhere("name.ts"), `export const id = "${id}";`);
    name("before");
    box.save("lib/names.ts", `export * from "../../../../elsewhere/name.ts";`);
    await client.expectIds(["before"], () =>
      box.save(
        "tool_a.ts",
        `import { mcpTool } from "mcp_sdk"; import { id } from "./lib/names.ts";
         export const tool = mcpTool({ id, description: "Named by a helper." }, () => id);`,
      ));
    await client.expectIds(["after"], () => name("after"));
  });

  await step("a link to a file, an edit to its target, and the link pointed elsewhere", async () => {
    const target = box.save(elsewhere("first.ts"), toolFile("first"));
    await client.expectIds(["first"], () => Deno.symlinkSync(target, at("tool_link.ts")));
    await client.expectIds(["edited"], () => box.save(target, toolFile("edited")));
    await client.expectIds(["second"], () => {
      Deno.symlinkSync(box.save(elsewhere("second.ts"), toolFile("second")), elsewhere("new link"));
      Deno.renameSync(elsewhere("new link"), at("tool_link.ts"));
    });
  });

  await step("a link to a folder, which links back to where it began", async () => {
    box.save(elsewhere("repo/tool_a.ts"), toolFile("a"));
    Deno.symlinkSync(box.tools, elsewhere("repo/circle"));
    await client.expectIds(["a"], () => Deno.symlinkSync(elsewhere("repo"), at("repo")));
    await client.expectIds(["a", "b"], () => box.save(elsewhere("repo/tool_b.ts"), toolFile("b")));
  });

  await step("the tools folder deleted and made again", async () => {
    await client.expectIds(["old"], () => box.save("tool_old.ts", toolFile("old")));
    await client.expectIds([], () => Deno.removeSync(box.tools, { recursive: true }));
    await client.expectIds(["later"], () => box.save("tool_later.ts", toolFile("later")));
    await client.expectIds(["prompt"], () => {
      Deno.removeSync(box.tools, { recursive: true });
      box.save("tool_prompt.ts", toolFile("prompt"));
    });
    await client.expectIds(["next", "prompt"], () => box.save("tool_next.ts", toolFile("next")));
  });

  await step("but not temporary files, tests, packages, virtual environments or .git", async () => {
    const ignored = [
      ...[".tool_a.ts.swp", "tool_a.ts~", ".#tool_a.ts", "#tool_a.ts#", "tool_a.ts.tmp.1", ".tool_a.ts.Xy12Zq"],
      ...["tool_a.test.ts", "node_modules/x/tool_a.js", ".git/tool_a.ts", ".venv/tool_a.ts", "env/lib/tool_a.js"],
    ];
    box.save("env/pyvenv.cfg", "");
    for (const name of ignored) box.save(name, name.includes("test") ? "" : toolFile("ignored"));
    await client.expectIds(["seen"], () => box.save("tool_seen.ts", toolFile("seen")));
    assert.deepEqual(await box.json("check"), []);
    assert.doesNotMatch(box.log(), /ignored/);
  });

  await t.step("the tools folder replaced by a link, and that link pointed elsewhere", async () => {
    for (const id of ["left", "right"]) {
      box.save(elsewhere(`${id}/tool_a.ts`), toolFile(id));
      await client.expectIds([id], () => {
        Deno.removeSync(box.tools);
        Deno.symlinkSync(elsewhere(id), box.tools);
      });
    }
  });
}
