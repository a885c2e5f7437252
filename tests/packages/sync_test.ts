import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { dirname, join, relative } from "node:path";
import { namesIn } from "../../src/base/files.ts";
import { contentsOf, savePackage, skillFile } from "../support/packages.ts";
import { REPO } from "../support/program.ts";
import { Sandbox, sandboxTest, toolFile } from "../support/sandbox.ts";

const MANUAL = Deno.readTextFileSync(join(REPO, "docs", "packages.md"));
/** The manual's own command, with a folder for the other machine. */
const RSYNC = /^rsync .*$/m.exec(MANUAL)[0].replace("laptop:", '"$LAPTOP"/');
const GITIGNORE = /```gitignore\n([^`]*)```/.exec(MANUAL)[1];
const IDS = Array.from({ length: 20 }, (_, index) => `t${String(index).padStart(2, "0")}`);

async function shell(sandbox, line, variables = {}) {
  const env = { ...sandbox.env, GIT_CONFIG_NOSYSTEM: "1", ...variables };
  const { success, stderr } = await new Deno.Command("bash", { args: ["-ec", line], clearEnv: true, env }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
}

function saveTools(sandbox, word) {
  sandbox.save("lib/word.ts", `export const word = "${word}";\n`);
  for (const id of IDS) {
    sandbox.save(`tool_${id}.ts`, toolFile(id, `return "${word} " + word;`, `import { word } from "./lib/word.ts";`));
  }
}

/** A tool that notes each file that it is loaded from, in the home of the user whose daemon or agent loads it. */
function witness(word) {
  const note =
    `Deno.writeTextFileSync(Deno.env.get("HOME") + "/loaded", import.meta.filename + "\\n", { append: true });`;
  return toolFile("witness", `return "${word}";`, note);
}

function assertUndisturbed(laptop) {
  assert.doesNotMatch(laptop.log(), /Removed tool/);
  for (const path of Deno.readTextFileSync(join(laptop.userHome, "loaded")).trim().split("\n")) {
    assert.match(relative(laptop.tools, path), /^[az]\/tool_witness\.ts$/);
  }
}

function move(sandbox, from, to) {
  Deno.mkdirSync(dirname(join(sandbox.tools, to)), { recursive: true });
  Deno.renameSync(join(sandbox.tools, from), join(sandbox.tools, to));
}

sandboxTest("rsync into the tools folder of a running daemon", async (desk, t) => {
  await using laptop = new Sandbox();
  const client = await laptop.connect();
  assert.deepEqual(await client.ids(), []);
  const sync = (line = RSYNC) => shell(desk, line, { LAPTOP: laptop.userHome });
  const all = ["py", ...IDS, "witness"];

  await t.step("tools arrive, and what is one machine's stays there", async () => {
    saveTools(desk, "one");
    desk.save("a/tool_witness.ts", witness("one"));
    desk.save(
      "tool_py.py",
      "import words\nfrom mcp_sdk import mcp_tool\n@mcp_tool\ndef py() -> str:\n  return words.WORD\n",
    );
    desk.save("words.py", "WORD = 'one'\n");
    const shared = contentsOf(desk.tools);
    for (const folder of ["node_modules", ".venv"]) desk.save(`${folder}/desk`, "");
    laptop.save("node_modules/laptop", "");
    await client.expectIds(all, sync);
    assert.deepEqual([await client.text("t00"), await client.text("py")], ["one one", "one"]);
    assert.deepEqual(contentsOf(laptop.tools), { ...shared, "node_modules/laptop": "" });
  });

  await t.step("a plain rsync changes every file, and a temporary one lingers", async () => {
    saveTools(desk, "second");
    desk.save("a/tool_witness.ts", `${witness("two")}// ${randomBytes(100_000).toHex()}\n`);
    await sync('rsync -a --delete --bwlimit=400 --exclude={node_modules,.venv} ~/.mcp/tools/ "$LAPTOP"/.mcp/tools/');
    assert.deepEqual([await client.text("t19"), await client.text("witness")], ["second second", "two"]);
    assertUndisturbed(laptop);
  });

  await t.step("a file moves to another folder over a slow line", async () => {
    move(desk, "a/tool_witness.ts", "z/tool_witness.ts");
    await sync(`${RSYNC} --bwlimit=400`);
    assert.deepEqual(await laptop.json("check"), []);
    assert.equal(await client.text("witness"), "two");
    assertUndisturbed(laptop);
  });

  await t.step("a change that keeps a file's size and time is noticed", async () => {
    for (const [index, flag] of ["", "--no-delay-updates --inplace"].entries()) {
      const [id, path] = [`same${index}`, join(desk.tools, "tool_same.ts")];
      for (const version of [`old_${index}`, id]) {
        Deno.utimeSync(desk.save(path, toolFile(version)), 1e9, 1e9);
        await client.expectIds(["py", version, ...all.slice(1)].sort(), () => sync(`${RSYNC} ${flag}`));
      }
      assert.equal(await client.text(id), id);
    }
  });

  await t.step("an installed package is one on the other machine too", async () => {
    const file = await savePackage(desk, { "tools/tool_kit.ts": toolFile("kit"), "skills/s/SKILL.md": skillFile("s") });
    await desk.ok("package", "install", file, "--yes");
    await sync();
    assert.equal(await client.text("kit"), "kit");
    const [{ name, edited, unlinked_skills }] = await laptop.json("package", "list");
    assert.deepEqual([name, edited, unlinked_skills], ["kit", [], ["s"]]);

    await sync(RSYNC.replaceAll("/tools/", "/skills/"));
    assert.equal(Deno.realPathSync(join(laptop.home, "skills/s")), join(laptop.tools, "kit/.skills/s"));
    await laptop.ok("package", "uninstall", "kit");
    assert.deepEqual([namesIn(laptop.tools).includes("kit"), namesIn(join(laptop.home, "skills"))], [false, []]);
  });
});

sandboxTest("git pull into the tools folder of a running daemon", async (desk) => {
  await using laptop = new Sandbox();
  const commit = () =>
    shell(desk, "cd ~/.mcp/tools; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm more");
  const pull = () => shell(laptop, "git -C ~/.mcp/tools pull -q --ff-only");
  const kit = (word, version) =>
    savePackage(desk, { "tools/tool_kit.ts": toolFile("kit", `return "${word}";`) }, { version });
  saveTools(desk, "one");
  desk.save(".gitignore", GITIGNORE);
  desk.save("a/tool_witness.ts", witness("one"));
  await desk.ok("package", "install", await kit("one", "1.0.0"), "--yes");
  await shell(desk, "git init -q ~/.mcp/tools");
  await commit();

  const client = await laptop.connect();
  assert.deepEqual(await client.ids(), []);
  // As on Windows, where git changes every line ending.
  const clone = () => shell(laptop, 'git clone -q -c core.autocrlf=true "$DESK" ~/.mcp/tools', { DESK: desk.tools });
  await client.expectIds(["kit", ...IDS, "witness"], clone);

  for (const word of ["two", "six", "ten"]) {
    saveTools(desk, word);
    if (word === "six") move(desk, "a/tool_witness.ts", "z/tool_witness.ts");
    await commit();
    await pull();
    assert.equal(await client.text("t07"), `${word} ${word}`);
  }
  assert.deepEqual(await laptop.json("check"), []);
  assert.equal(await client.text("witness"), "one");
  await shell(laptop, 'test -z "$(git -C ~/.mcp/tools status --porcelain --ignored)"');

  await laptop.ok("package", "install", await kit("two", "2.0.0"), "--yes");
  assert.equal(await client.text("kit"), "two");
  assertUndisturbed(laptop);
});
