import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest } from "../support/sandbox.ts";
import { saveClaudeServers, saveSkill, skillText, snapshot } from "../support/sharing.ts";
import { runOnTerminal } from "../support/terminal.ts";
import { until } from "../support/wait.ts";

sandboxTest("skills are shared from setup to teardown", async (sandbox, t) => {
  const inHome = (path) => join(sandbox.userHome, path);
  const agentsFiles = () => snapshot(sandbox.userHome, (path) => [".mcp", ".cache"].includes(path));
  const linksTo = (folder) => Object.entries(agentsFiles()).filter(([, to]) => to === `-> ${folder}`).map(([at]) => at);
  const expectLinks = (folder, agents, name) =>
    until(`${name} is linked into [${agents}]`, () => {
      assert.deepEqual(linksTo(folder).sort(), agents.map((agent) => `.${agent}/skills/${name}`));
      return true;
    });

  saveClaudeServers(sandbox, { database: { command: "db-server", env: { PASSWORD: "hunter2" } } });
  sandbox.save(inHome(".codex/config.toml"), "# Mine\n");
  sandbox.save(inHome(".hermes/config.yaml"), "model: mine\n");
  const review = saveSkill(sandbox, ".claude/skills/review");
  const before = agentsFiles();

  await t.step("setup shows its plan, then links skills and shares no server", async () => {
    assert.match(await sandbox.ok("setup", "--dry-run"), /Link skills into .*\.codex\/skills: review/);
    assert.deepEqual(agentsFiles(), before);
    assert.match(await sandbox.ok("setup", "--yes"), /not shared: database/);
    const { screen } = await runOnTerminal(sandbox, ["setup", "--yes"]);
    assert.match(screen, /not shared: database[^]*Nothing to do/, "With --yes, no question is listed as asked.");
    assert.deepEqual(linksTo(review).sort(), [".codex/skills/review", ".hermes/skills/review"]);
    const { skills, servers } = await sandbox.json("share");
    const agents = ["claude-code", "codex", "hermes"];
    assert.deepEqual(skills, [{
      name: "review",
      source: "claude-code",
      path: review,
      shared: true,
      agents,
      note: null,
    }]);
    assert.deepEqual(servers.map(({ name, shared, agents }) => [name, shared, agents]), [
      ["database", false, ["claude-code"]],
    ]);
    assert.match(await sandbox.ok("share"), /^review +claude-code +yes +claude-code, codex, hermes$/m);
  });

  await t.step("a new skill is linked, wherever it is made, and unlinked when it is deleted", async () => {
    const nested = saveSkill(sandbox, ".hermes/skills/writing/essay");
    const ours = saveSkill(sandbox, ".mcp/skills/deploy");
    await expectLinks(nested, ["claude", "codex"], "essay");
    await expectLinks(ours, ["claude", "codex", "hermes"], "deploy");
    Deno.removeSync(inHome(".hermes/skills/writing"), { recursive: true });
    Deno.removeSync(ours, { recursive: true });
    await expectLinks(nested, [], "essay");
    await expectLinks(ours, [], "deploy");
  });

  await t.step("invalid frontmatter is a problem, and the skill is shared once it is fixed", async () => {
    const folder = saveSkill(sandbox, ".codex/skills/tidy", skillText("tidy", ""));
    const [problem] = await until("it is reported", async () => {
      const { problems } = await sandbox.json("status");
      return problems.length > 0 && problems;
    });
    assert.deepEqual([problem.file, problem.line, linksTo(folder)], [join(folder, "SKILL.md"), 3, []]);
    saveSkill(sandbox, ".codex/skills/tidy");
    await expectLinks(folder, ["claude", "hermes"], "tidy");
    Deno.removeSync(folder, { recursive: true });
    await expectLinks(folder, [], "tidy");
  });

  const loose = [["colon", "Use when: asked", 3], ["hint", "Tidies.\nargument-hint: [a] [b]", 4]];
  for (const [name, description, line] of loose) {
    await t.step(`frontmatter that is not YAML, but that agents read, is shared with a warning: ${name}`, async () => {
      const folder = saveSkill(sandbox, `.codex/skills/${name}`, skillText(name, description));
      await expectLinks(folder, ["claude", "hermes"], name);
      assert.match(await sandbox.ok("check"), new RegExp(`SKILL\\.md:${line}: warning: .*not valid YAML`));
      Deno.removeSync(folder, { recursive: true });
    });
  }

  await t.step("a skill is found as deep as its agent looks", async () => {
    const folder = saveSkill(sandbox, ".hermes/skills/a/b/c/d/e/deep");
    await expectLinks(folder, ["claude", "codex"], "deep");
    Deno.removeSync(inHome(".hermes/skills/a"), { recursive: true });
    await expectLinks(folder, [], "deep");
  });

  await t.step("Hermes gets no link to a skill that its external_dirs give it", async () => {
    const config = inHome(".hermes/config.yaml");
    const text = Deno.readTextFileSync(config);
    sandbox.save(config, `${text}skills:\n  external_dirs: [~/.claude/skills]\n`);
    await expectLinks(review, ["codex"], "review");
    sandbox.save(config, text);
    await expectLinks(review, ["codex", "hermes"], "review");
  });

  await t.step("a link that is removed stays away until it is asked for", async () => {
    Deno.removeSync(inHome(".hermes/skills/review"));
    assert.match((await sandbox.run("share", "skills")).stderr, /run `mcp-discovery share skills review`/);
    assert.deepEqual(linksTo(review), [".codex/skills/review"]);
    await sandbox.ok("share", "skills", "review");
    assert.equal(linksTo(review).length, 2);
  });

  await t.step({
    name: "a skill.md in small letters is pointed out",
    ignore: Deno.build.os !== "linux", // Elsewhere it is the same name.
    async fn() {
      const folder = saveSkill(sandbox, ".codex/skills/small");
      Deno.renameSync(join(folder, "SKILL.md"), join(folder, "skill.md"));
      await until("it is reported", async () => /skill\.md: .*exactly SKILL\.md/.test(await sandbox.ok("status")));
      Deno.removeSync(folder, { recursive: true });
    },
  });

  await t.step("two skills of one name both stay, and status and doctor say so", async () => {
    const rival = saveSkill(sandbox, ".hermes/skills/mine/review", skillText("review", "Another way."));
    await expectLinks(review, ["codex"], "review");
    const clash = /The skill "review" has the same name as a different one/;
    assert.match(await sandbox.ok("status"), clash);
    const { checks } = await sandbox.json("doctor");
    assert.deepEqual(checks.filter(({ detail }) => clash.test(detail)).map(({ check }) => check), ["shared skills"]);
    Deno.removeSync(join(rival, ".."), { recursive: true });
    await expectLinks(review, ["codex", "hermes"], "review");
  });

  await t.step("unshare and share take effect before they return", async () => {
    assert.match(await sandbox.ok("unshare", "skills", "review", "--dry-run"), /Remove our links from/);
    assert.equal(linksTo(review).length, 2);
    await sandbox.ok("unshare", "skills", "review");
    assert.deepEqual(linksTo(review), []);
    assert.match((await sandbox.run("share", "skills", "reveiw")).stderr, /Did you mean "review"/);
    assert.equal((await sandbox.run("unshare", "skills")).code, 2);
    await sandbox.ok("share", "skills", "review");
    assert.equal(linksTo(review).length, 2);
  });

  await t.step("a disconnected agent loses its links, even with no daemon", async () => {
    await sandbox.ok("stop");
    await sandbox.ok("disconnect", "hermes");
    assert.deepEqual(linksTo(review), [".codex/skills/review"]);
  });

  await t.step("teardown leaves the agents' folders as they were, even with state.json cut short", async () => {
    Deno.truncateSync(join(sandbox.home, "state.json"), 100);
    await sandbox.ok("teardown", "--yes");
    assert.deepEqual(agentsFiles(), before);
    assert.match(await sandbox.ok("teardown", "--yes"), /Nothing to do/);
  });

  await t.step("with no copy of state.json either, setup knows its links again", async () => {
    await sandbox.ok("setup", "--yes");
    await sandbox.ok("stop");
    for (const file of ["state.json", "backups/state.json"]) Deno.removeSync(join(sandbox.home, file));
    assert.match(await sandbox.ok("setup", "--yes"), /Record these links as ours/);
    await sandbox.ok("teardown", "--yes");
    assert.deepEqual(linksTo(review), []);
  });
});
