import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

const ALL = ["git_log", "git_push", "notes"];

sandboxTest("allowlists and switches apply live, and a broken config never widens them", async (box, t) => {
  for (const id of ALL) box.save(`tool_${id}.ts`, toolFile(id));
  const commented = `{\r\n  // Mine.\r\n  "agents": { "codex": { "allowed_tools": ["git_*"] } }, // Only git.\r\n}\r\n`;
  const config = box.configure(commented);
  await box.ok("start");
  const codex = await box.connect({ args: ["--agent", "codex"] });

  await t.step("allowed_tools, which --allow only narrows", async () => {
    assert.deepEqual(await codex.ids(), ["git_log", "git_push"]);
    await assert.rejects(codex.call("notes"), /allowed_tools of codex/);
    const narrow = await box.connect({ args: ["--agent", "codex", "--allow", "*_log", "--allow", "notes"] });
    assert.deepEqual(await narrow.ids(), ["git_log"]);
    await narrow.close();
  });

  await t.step("disable and enable, for all agents or one", async () => {
    await codex.expectIds(["git_log"], () => box.ok("disable", "*_push"));
    assert.equal((await box.run("call", "git_push")).code, 1);
    assert.match((await box.run("list-tools", "*push")).stderr, /^git_push is disabled/);
    assert.match((await box.run("disable", "git")).stderr, /no tool "git"\. For all that begin so, write 'git_\*'/);
    assert.match((await box.run("call", "log")).stderr, /Did you mean "git_log"\?/);
    await codex.expectIds([], () => box.ok("disable", "git_log", "--agent", "codex"));
    assert.equal(await box.ok("call", "git_log"), "git_log");
    assert.match((await box.run("enable", "git_push")).stderr, /enable '\*_push'/);
    await codex.expectIds(["git_push"], () => box.ok("enable", "*_push"));
    assert.match(Deno.readTextFileSync(config), /\/\/ Mine\.\r\n[^]*\/\/ Only git\./);
    assert.doesNotMatch(Deno.readTextFileSync(config), /[^\r]\n/);
  });

  await t.step("a name that no known agent has is pointed out", async () => {
    assert.match((await box.run("disable", "notes", "--agent", "claude")).stderr, /known agents are claude-code/);
    assert.equal((await box.run("disable", "notes", "--agent", "cursor")).stderr, "");
    const slips = (await box.json("doctor")).checks.filter(({ check }) => check === "agent names");
    assert.equal(slips.length, 1);
    assert.match(slips[0].detail, /"claude" [^]*Did you mean "claude-code"/);
  });

  await t.step("an empty allowlist means none", async () => {
    await codex.expectIds([], () => box.configure({ agents: { codex: { allowed_tools: [] } } }));
  });

  await t.step("a config that cannot be understood", async () => {
    await codex.expectIds(["git_log", "git_push"], () => box.configure(commented));
    for (const broken of [`{\n"agents": {`, `{\n"agents": { "codex": { "allowed_tools": "git_*" } } }`]) {
      box.configure(broken);
      assert.deepEqual(await codex.ids(), ["git_log", "git_push"]);
      const [{ file, line }] = await box.json("check");
      assert.deepEqual([file, line], [config, 2]);
    }
    assert.deepEqual(await box.json("list-tools", "--agent", "codex"), []);
    const before = Deno.readTextFileSync(config);
    assert.equal((await box.run("disable", "git_*")).code, 1);
    assert.equal(Deno.readTextFileSync(config), before);
  });

  for (const [how, text] of [["left away"], ["written empty", ""], ["written with a typo", "{ typo"]]) {
    await t.step(`a config that is removed, as git does, and ${how} switches nothing on`, async () => {
      box.configure({ agents: { codex: { disabled_tools: ["git_push"] } } });
      await box.ok("check");
      Deno.removeSync(config);
      if (text !== undefined) {
        // Both the daemon and the session have seen the gap by then.
        await box.ok("check");
        await codex.list();
        box.configure(text);
      }
      await assert.rejects(codex.call("git_push"), /disabled for codex/);
      assert.equal((await box.run("call", "git_push", "--agent", "codex")).code, 1);
    });
  }

  await t.step("a missing config is a warning, and the next edit starts from its last settings", async () => {
    Deno.removeSync(config);
    assert.match(await box.ok("check"), /warning: This file is missing or empty, so its last settings stay/);
    await box.ok("disable", "notes");
    assert.deepEqual(await codex.ids(), ["git_log"]);
    await codex.expectIds(ALL, () => box.configure("{}"));
  });

  await t.step("an unknown key is a problem, and is kept", async () => {
    box.configure({ disabled_tool: ["notes"] });
    assert.match((await box.json("check"))[0].message, /disabled_tool\b.*disabled_tools/);
    await box.ok("disable", "git_log");
    assert.deepEqual(JSON.parse(Deno.readTextFileSync(config)).disabled_tool, ["notes"]);
  });
});

sandboxTest("a tool gets the basics, pass_env and .env, and never the agent's keys", async (box) => {
  box.save("tool_env.ts", toolFile("env", "return Deno.env.toObject();"));
  box.configure({ pass_env: ["WORK_*"] });
  const env = { ANTHROPIC_API_KEY: "dummy", WORK_TEAM: "red", WORK_SITE: "agent's", LANG: "C.UTF-8" };
  const client = await box.connect({ env });
  const seen = async () => (await client.call("env")).structuredContent;

  box.save(join(box.home, ".env"), `\ufeff# Secrets\r\nexport TOKEN="a b" # mine\r\nWORK_SITE=döme\r\n`);
  const { ANTHROPIC_API_KEY, WORK_TEAM, WORK_SITE, TOKEN, LANG, HOME, DENO_DIR } = await seen();
  assert.deepEqual([ANTHROPIC_API_KEY, DENO_DIR], [undefined, undefined]);
  assert.deepEqual([WORK_TEAM, WORK_SITE, TOKEN, LANG, HOME], ["red", "döme", "a b", "C.UTF-8", box.userHome]);

  box.save(join(box.home, ".env"), "TOKEN=new\rhunter2\r");
  assert.equal((await seen()).TOKEN, "new");
  const { stdout } = await box.run("check");
  assert.match(stdout, /\.env:2/);
  assert.doesNotMatch(stdout + box.log(), /hunter2/);
});

sandboxTest("other homes and other tools folders", async (box) => {
  const home = join(box.root, "other home");
  const folders = ["first", "second"].map((id) => join(box.save(join(box.root, id, "tool_a.ts"), toolFile(id)), ".."));
  box.defer(() => box.ok("stop", "--home", home));
  const said = await box.ok("--home", home, "start", "--tools-dir", "../first", "--tools-dir", folders[1]);
  assert.ok(said.startsWith(`No longer watching ${join(home, "tools")}. To watch old and new: mcp-discovery`), said);

  assert.deepEqual(JSON.parse(Deno.readTextFileSync(join(home, "config.json"))).tools_dirs, folders);
  assert.equal(await box.ok("call", "second", { env: { MCP_DISCOVERY_HOME: home } }), "second");
  assert.equal(Deno.statSync(home).mode & 0o777, 0o700);
  assert.throws(() => Deno.statSync(box.home), Deno.errors.NotFound);
});

sandboxTest("status names the configured folders before any daemon has run", async (box) => {
  box.configure({ tools_dirs: [box.project] });
  assert.deepEqual((await box.json("status")).tools_dirs, [box.project]);
});

sandboxTest("check names a tools folder that does not exist", async (box) => {
  box.configure({ tools_dirs: ["~/tols"] });
  assert.match((await box.run("check")).stderr, /tols does not exist/);
});
