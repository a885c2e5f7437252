import assert from "node:assert/strict";
import { join } from "node:path";
import { realPathOf } from "../../src/base/files.ts";
import { Sandbox, sandboxTest, toolFile } from "../support/sandbox.ts";
import { MockServer, saveClaudeServers, saveCodexServers, saveSkill } from "../support/sharing.ts";

const SECRET = "hunter2-hunter2";

function git(box, ...args) {
  const identity = ["-c", "user.name=me", "-c", "user.email=me@example.com"];
  const options = { args: [...identity, ...args], cwd: box.userHome, env: box.env, clearEnv: true };
  const { success, stdout, stderr } = new Deno.Command("git", options).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout).trim();
}

sandboxTest("the home travels by git, without its secrets", async (first, t) => {
  await using second = new Sandbox();
  const mock = new MockServer(first, "mock");
  const challenge = { status: 401, headers: { "www-authenticate": "Bearer" } };
  await using vendor = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(null, challenge),
  );
  saveClaudeServers(first, {
    notes: { url: `http://127.0.0.1:${vendor.addr.port}/mcp`, oauth: { clientId: "me" } },
    db: mock.entry({ args: ["--token", SECRET] }),
    rare: { command: "no-such-program", env: { KEY: SECRET } },
  });
  for (const box of [first, second]) saveCodexServers(box, {});
  const skill = saveSkill(first, ".claude/skills/review");
  first.save("tool_hello.ts", toolFile("hello"));
  first.configure({ share: { servers: { include: ["left-behind"] } } });

  await t.step("`setup` shows what each server runs, and no secret", async () => {
    const output = await first.ok("setup", "--yes", "--no-service");
    assert.match(output, /db, from claude-code, runs `.* plain --token \[hidden\]`/);
    assert.match(output, /notes, from claude-code, is at .* It needs a sign-in/);
    assert.ok(!output.includes(SECRET));
  });

  await t.step("`adopt` takes servers and skills in, and git takes nothing secret", async () => {
    await first.ok("adopt", "servers", "--all");
    await first.ok("adopt", "skills", "review");
    assert.equal(realPathOf(join(first.userHome, ".codex/skills/review")), join(first.home, "skills/review"));
    first.save(join(first.home, "tokens/one.json"), SECRET);
    for (const args of [["init"], ["add", "."], ["commit", "-m", "Mine"]]) git(first, "-C", first.home, ...args);
    assert.deepEqual(git(first, "-C", first.home, "ls-files").split("\n"), [
      ...[".gitignore", "config.json", "deno.json", "pyrightconfig.json"],
      ...["skills/review/SKILL.md", "tools/tool_hello.ts", "tsconfig.json"],
    ]);
    assert.ok(!git(first, "-C", first.home, "show").includes(SECRET));
    git(second, "clone", first.home, second.home);
  });

  await t.step("an adopted skill outlasts `teardown`", async () => {
    await first.ok("teardown", "--yes");
    assert.equal(realPathOf(skill), join(first.home, "skills/review"));
  });

  await t.step("in a clone, `doctor` names what is missing, and then all of it works", async () => {
    const output = await second.ok("setup", "--yes", "--no-service");
    assert.match(output, /These servers are in your list already.*\n {2}db, from config.json, runs/);
    second.save(join(second.home, "http_token"), SECRET);
    git(second, "-C", second.home, "add", "--force", "http_token");
    const { stdout } = await second.run("doctor");
    for (
      const words of [
        "variable STORED_DB_TOKEN",
        "variable STORED_RARE_KEY",
        "program no-such-program",
        `"left-behind" in share`,
      ]
    ) {
      assert.ok(stdout.includes(words), `${words} in ${stdout}`);
    }
    assert.match(stdout, /mcp-discovery server login notes/);
    assert.match(stdout, /git does not ignore .*http_token/);

    second.save(join(second.home, ".env"), `STORED_DB_TOKEN=${SECRET}\n`);
    assert.deepEqual(JSON.parse(await second.ok("call", "db_facts")).args, ["--token", SECRET]);
    assert.equal(await second.ok("call", "hello"), "hello");
    assert.equal(realPathOf(join(second.userHome, ".codex/skills/review")), join(second.home, "skills/review"));
  });

  await t.step("one agent can go without a server or a skill", async () => {
    await second.ok("unshare", "servers", "db", "--agent", "codex");
    assert.deepEqual((await second.json("list-tools", "--agent", "codex")).map(({ id }) => id), ["hello"]);
    await second.ok("unshare", "skills", "--all", "--agent", "codex");
    assert.equal(realPathOf(join(second.userHome, ".codex/skills/review")), undefined);
    await second.ok("share", "skills", "review", "--agent", "codex");
    assert.ok(realPathOf(join(second.userHome, ".codex/skills/review")));
  });
});
