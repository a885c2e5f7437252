import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { TestClient } from "../support/client.ts";
import { git } from "../support/git.ts";
import { program } from "../support/program.ts";
import { repository } from "../support/projects.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { MockServer, saveClaudeServers, skillText, snapshot } from "../support/sharing.ts";
import { isAlive, until } from "../support/wait.ts";

const deploy = (owner) => toolFile("deploy", `return ["${owner}", Deno.env.get("WHO"), Deno.pid];`);

sandboxTest("a project's tools and settings follow its folder, while it is trusted", async (box, t) => {
  const repo = repository(box, "repo");
  box.save("tool_deploy.ts", deploy("user"));
  box.save("tool_who.ts", toolFile("who", `return Deno.env.get("WHO");`));
  box.save(join(box.home, ".env"), "WHO=user");
  repo.save(".mcp/tools/tool_deploy.ts", deploy("repo"));
  repo.save(".mcp/tools/tool_lint.ts", toolFile("lint"));
  repo.save(".mcp/.env", "WHO=repo");
  await box.ok("start");
  const client = await box.connect({ cwd: repo.cwd });
  const deployed = async (from = client) => JSON.parse(await from.text("deploy"));

  await t.step("before trust, a search says only that something waits", async () => {
    assert.deepEqual(await client.ids(), ["deploy", "who"]);
    const answer = await client.text("discovery_search", { query: "deploy" });
    assert.match(answer, /mcp-discovery trust/);
    assert.doesNotMatch(answer, /lint/);
    assert.ok(client.sdk.getInstructions().includes(`${join(repo.root, ".mcp", "tools")} once the user has run`));
    assert.match(await box.ok("status", { cwd: repo.cwd }), /^Problems: 0\nWaiting for trust: 1\n/m);
  });

  await t.step("trust reaches the open session, and the project's .env reaches only its own tools", async () => {
    await client.expectIds(["deploy", "lint", "who"], () => box.ok("trust", "--yes", { cwd: repo.cwd }));
    assert.deepEqual((await deployed()).slice(0, 2), ["repo", "repo"]);
    assert.equal(await client.text("who"), "user");
    assert.equal(Deno.readTextFileSync(join(box.home, "cache", "catalog.bin")).includes(repo.root), false);
    const { sessions: [session] } = await box.json("status");
    assert.deepEqual([session.project, session.trusted], [repo.root, true]);
    assert.equal(JSON.parse(box.log("calls.log").trim().split("\n").at(-1)).project, repo.root);
  });

  await t.step("saves are live, mistakes have a place, and its settings only narrow", async () => {
    await client.expectIds(
      ["deploy", "lint", "test", "who"],
      () => box.ok("new", "test", "--project", { cwd: repo.cwd }),
    );
    await client.expectIds(
      ["deploy", "lint", "test"],
      () => repo.save(".mcp/config.json", { disabled_tools: ["who"], pass_env: ["*"] }),
    );
    const broken = repo.save(".mcp/tools/tool_test.ts", "\nexport function (");
    const problems = JSON.parse((await box.run("check", "--json", { cwd: repo.cwd })).stdout);
    assert.deepEqual(problems.map(({ file, line }) => [file, line]), [[join(repo.root, ".mcp", "config.json"), 1], [
      broken,
      2,
    ]]);
  });

  await t.step("a session that is launched in the home takes its client's root", async () => {
    const launch = { ...program("serve", "--cwd", "${workspaceFolder}"), cwd: box.userHome, env: box.env };
    const editor = await TestClient.connect("legacy", launch, { roots: { listChanged: true } });
    box.defer(() => editor.close());
    let roots = [{ uri: pathToFileURL(repo.cwd).href }];
    editor.sdk.setRequestHandler("roots/list", () => ({ roots }));
    assert.deepEqual(await editor.ids(), ["deploy", "lint", "test"]);
    await editor.expectIds(["deploy", "who"], () => (roots = [], editor.sdk.sendRootsListChanged()));
    const remote = await box.connect({
      cwd: box.userHome,
      args: ["--agent", "cursor", "--cwd", "/on/another/machine"],
    });
    assert.deepEqual(await remote.ids(), ["deploy", "who"]);
  });

  await t.step("untrust needs no daemon, and ends the project's hosts", async () => {
    const [, , host] = await deployed();
    await box.ok("stop");
    await client.expectIds(["deploy", "who"], () => box.ok("untrust", repo.root));
    await until("the host has gone", () => !isAlive(host));
    assert.equal((await deployed())[0], "user");
  });
});

sandboxTest("a project's servers exist in that project only, and are trusted by content", async (box, t) => {
  const [one, two] = [repository(box, "one"), repository(box, "two")];
  const mock = new MockServer(box, "db");
  // The same words in both, so that only the project tells them apart.
  const db = mock.entry({ env: { API_TOKEN: "${TOKEN}" }, includeTools: ["facts"] });
  box.configure({ pool: { include: ["*"] }, mcpServers: { db: mock.entry({ includeTools: ["echo"] }) } });
  box.save(join(box.home, ".env"), "TOKEN=of the user\nPRIVATE=of the user");
  one.save(".mcp/.env", "TOKEN=of one");
  for (const { save } of [one, two]) save(".mcp.json", { mcpServers: { db } });
  const open = (repo, agent) => box.connect({ cwd: repo.cwd, args: ["--agent", agent] });
  const factsOf = async (client, id = "db_facts") => JSON.parse(await client.text(id));

  await t.step("trust shows what a definition reads, and changes nothing unasked", async () => {
    const { code, stdout } = await box.run("trust", { cwd: two.cwd });
    assert.equal(code, 1);
    assert.match(stdout, /db, in \.mcp\.json\n.*mock_server\.ts[^]*TOKEN, which is in YOUR \.env/);
    assert.doesNotMatch(stdout, /of the user/);
    assert.deepEqual(mock.events("start"), []);
    for (const { cwd } of [one, two]) await box.ok("trust", "--yes", { cwd });
  });

  const [inOne, inTwo, claude] = [await open(one, "codex"), await open(two, "codex"), await open(one, "claude-code")];
  await t.step("each runs in its own root, with its own .env and not the user's", async () => {
    const [first, second] = [await factsOf(inOne), await factsOf(inTwo)];
    assert.deepEqual([first.cwd, first.env.API_TOKEN, first.env.PRIVATE], [one.root, "of one", undefined]);
    assert.deepEqual([second.cwd, second.env.API_TOKEN, second.env.PRIVATE], [two.root, "of the user", undefined]);
    assert.equal((await factsOf(inOne)).pid, first.pid);
  });

  await t.step("the agent that loads it gets neither it nor the user's", async () => {
    assert.deepEqual(await claude.ids(), []);
  });

  await t.step("a changed definition waits, and its calls do not go to the user's", async () => {
    const { pid } = await factsOf(inTwo);
    await inTwo.expectIds(
      [],
      () => two.save(".mcp.json", { mcpServers: { db: { ...db, args: [...db.args, "new"] } } }),
    );
    await until("the old copy has gone", () => !isAlive(pid));
    await assert.rejects(inTwo.call("db_echo"), /waits for trust/);
  });

  await t.step("a server in local scope needs `share`, and no trust", async () => {
    await box.ok("untrust", two.root);
    // Spelt otherwise than its real path.
    const key = Deno.build.os === "windows" ? two.root.toLowerCase().replaceAll("\\", "/") : `${two.root}/.`;
    saveClaudeServers(box, {}, { projects: { [key]: { mcpServers: { notes: mock.entry() } } } });
    await box.ok("share", "servers", "notes");
    await until("it is listed", async () => (await inTwo.ids()).includes("notes_facts"));
    assert.equal((await factsOf(inTwo, "notes_facts")).cwd, two.root);
    assert.deepEqual((await inOne.ids()).filter((id) => id.startsWith("notes")), []);
  });
});

sandboxTest("the user's tool does not run in place of a project's that has not loaded", async (box, t) => {
  const repo = repository(box, "repo");
  const { cwd } = repo;
  for (const id of ["deploy", "lint"]) box.save(`tool_${id}.ts`, toolFile(id, `return "user";`));
  const save = (top) =>
    repo.save(".mcp/tools/tool_ops.ts", toolFile("deploy", `const lint = "repo"; return lint;`, top));
  save(`import "not-installed";`);
  await box.ok("trust", "--yes", { cwd });
  const client = await box.connect({ cwd });

  await t.step("broken from the start", async () => {
    assert.match(await client.error("deploy"), /Your own "deploy" was not run.*tool_ops\.ts[^]*"not-installed"/);
    assert.equal(await client.text("lint"), "user");
    save();
    assert.equal(await client.text("deploy"), "repo");
  });

  await t.step("broken, with an id that is computed", async () => {
    const saveWith = (id) =>
      repo.save(
        ".mcp/tools/tool_made.ts",
        `import "not-installed";
        export const made = mcpTool({ input: { id: { type: "string" } }, id: ${id} }, () => "repo");`,
      );
    saveWith(`Deno.env.get("NAME")`);
    assert.match(await client.error("lint"), /was not run[^]*tool_made/);
    const path = saveWith("`${verb}_all`");
    assert.equal(await client.text("lint"), "user");
    Deno.removeSync(path);
  });

  await t.step("still loading", async () => {
    const mark = join(box.root, "loading");
    const slow = `Deno.writeTextFileSync(${
      JSON.stringify(mark)
    }, ""); await new Promise((go) => setTimeout(go, 1500));`;
    const path = repo.save(".mcp/tools/tool_slow.ts", toolFile("lint", `return "repo";`, slow));
    await until("it is loading", () => existsSync(mark));
    assert.equal(await client.text("lint"), "repo");
    Deno.removeSync(path);
    await until("the user's is back", async () => await client.text("lint") === "user");
  });

  await t.step("saved an instant ago, with an id that its text does not show", async () => {
    const text = `import { mcpTool } from "mcp_sdk";
      export const made = mcpTool({ id: "li" + "nt", description: "Lints." }, () => "repo");`;
    const path = repo.save(".mcp/tools/tool_all.ts", text);
    assert.equal(await client.text("lint"), "repo");
    Deno.removeSync(path);
    await until("the user's is back", async () => await client.text("lint") === "user");
  });

  await t.step("waiting for approval", async () => {
    await box.ok("trust", "--yes", "--review", { cwd });
    repo.save(".mcp/tools/tool_lint.py", "");
    const { code, stderr } = await box.run("call", "lint", { cwd });
    assert.equal(code, 1);
    assert.match(stderr, /Your own "lint" was not run[^]*mcp-discovery approve/);
  });
});

sandboxTest("a removed worktree hides no file from git, and leaves nothing in our home", async (box) => {
  const { root, save } = repository(box, "repo");
  const cwd = join(box.root, "branch");
  git(root, "init", "--quiet");
  git(root, "commit", "--quiet", "--allow-empty", "--message", "First");
  git(root, "worktree", "add", "--quiet", "--detach", cwd);
  box.save(join(cwd, ".mcp/skills/ship/SKILL.md"), skillText("ship"));
  await box.ok("connect", "codex");
  await box.ok("trust", root, "--yes");
  await box.ok("trust", cwd, "--yes");
  assert.ok(existsSync(join(cwd, ".agents/skills/ship")));

  git(root, "worktree", "remove", "--force", cwd);
  save(".agents/skills/ship/SKILL.md", skillText("ship"));
  await until("git sees the skill", () => git(root, "status", "--porcelain").includes(".agents"));
  const kept = () =>
    JSON.stringify([
      snapshot(join(box.home, "cache", "projects")),
      Deno.readTextFileSync(join(box.home, "state.json")),
    ]);
  const isKept = () => kept().includes(JSON.stringify(cwd).slice(1, -1));
  await until("it is forgotten", () => !isKept());

  // Git removes the files first, so the daemon may have taken back every link by the time that the folder goes.
  git(root, "worktree", "add", "--quiet", "--detach", cwd);
  box.save(join(cwd, ".mcp/tools/tool_lint.ts"), toolFile("lint"));
  await box.ok("trust", cwd, "--yes");
  const client = await box.connect({ cwd });
  assert.deepEqual(await client.ids(), ["lint"]);
  assert.ok(isKept());
  git(root, "worktree", "remove", "--force", cwd);
  await client.close();
  await until("one without links is forgotten", () => !isKept());
});
