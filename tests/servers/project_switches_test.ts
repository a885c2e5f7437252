import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { repository } from "../support/projects.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { MockServer, saveClaudeServers } from "../support/sharing.ts";

/** The user's `db` and `wipe`, and a trusted project with an open session. */
async function setUp(box) {
  const repo = repository(box, "repo");
  const mock = new MockServer(box, "db");
  const db = (who) => mock.entry({ env: { WHO: who } });
  box.configure({ mcpServers: { db: db("user") } });
  box.save("tool_wipe.ts", toolFile("wipe"));
  const run = (...args) => box.run(...args, { cwd: repo.cwd });
  assert.equal((await run("trust", "--yes")).code, 0);
  const client = await box.connect({ cwd: repo.cwd, args: ["--agent", "hermes"] });
  /** Whose server answers, or else why none does. */
  const answer = () => client.text("db_facts").then((text) => JSON.parse(text).env.WHO, ({ message }) => message);
  assert.equal(await answer(), "user");
  return { ...repo, db, run, answer };
}

sandboxTest("a mistake in a project's file never sends its call to the user's server", async (box, t) => {
  const { save, db, run, answer } = await setUp(box);
  const entry = JSON.stringify(db("project"));
  const mistakes = [
    [".mcp.json", `{ "mcpServers": { "a": {} "db": ${entry} } }`, /not valid JSON/],
    [".codex/config.toml", `<<<<<<< HEAD\n[mcp_servers.db]\ncommand = "x"\n=======\n`, /not valid TOML/],
    [".mcp/config.json", { mcpServers: { db: { comand: "x" } } }, /neither a command nor a URL/],
    [".mcp/config.json", `{ "mcpServer": { "db": ${entry} } }`, /seems meant to define a server "db"/],
    ["opencode.json", { mcp: { db: { enabled: true, comand: ["x"] } } }, /waits for trust/],
    [".claude/settings.json", `{ "permissions": { "deny": ["mcp__db__facts"] `, /not valid JSON/],
  ];
  for (const [file, text, cause] of mistakes) {
    await t.step(`${file}: ${cause.source}`, async () => {
      const path = save(file, text);
      const refusal = await answer();
      Deno.removeSync(path);
      assert.match(refusal, cause);
      assert.equal(await answer(), "user");
    });
  }

  await t.step("a file that does not name the server costs it nothing", async () => {
    save(".cursor/mcp.json", `{ "mcpServers": { "dbt": `);
    assert.equal(await answer(), "user");
  });

  await t.step("what unreadable settings disable stays off in a new process", async () => {
    save(".mcp/config.json", `{ "disabled_tools": ["wipe"] "mcpServers": {} }`);
    const { code, stderr } = await run("call", "wipe");
    assert.notEqual(code, 0);
    assert.match(stderr, /repo.\.mcp.config\.json:1:\d+.*not valid JSON/);
  });
});

sandboxTest("a project whose only content is a denial says that it waits for trust", async (box) => {
  const { cwd, save } = repository(box, "repo");
  save(".claude/settings.local.json", { permissions: { allow: ["mcp__db__echo"] }, enabledMcpjsonServers: ["db"] });
  const status = async () => (await box.run("status", { cwd })).stdout;
  assert.match(await status(), /Problems: 0/);
  assert.doesNotMatch(await status(), /Waiting for trust/);
  save(".claude/settings.json", { permissions: { deny: ["mcp__db__drop"] } });
  assert.match(await status(), /Waiting for trust: 1/);
});

sandboxTest("each agent's switches in a project hold for every agent, and only there", async (box, t) => {
  const { root, save, db, run, answer } = await setUp(box);
  const switches = [
    [".claude/settings.json", { permissions: { deny: ["mcp__db__facts"] } }],
    [".claude/settings.local.json", { deniedMcpServers: [{ serverName: "db" }] }],
    [".codex/config.toml", `[mcp_servers.db]\ndisabled_tools = ["facts"]\n`],
    [".cursor/cli.json", { permissions: { deny: ["Mcp(db:facts)"] } }],
    [".devin/config.local.json", { permissions: { deny: ["mcp__db__facts"] } }],
    [".gemini/settings.json", { mcp: { excluded: ["db"] } }],
    [".qwen/settings.json", { permissions: { deny: ["mcp__db__facts"] } }],
    [".github/copilot/settings.json", { disabledMcpServers: ["db"] }],
    ["opencode.json", { mcp: { db: { enabled: false } } }],
    ["opencode.jsonc", { tools: { db_facts: false } }],
  ];
  for (const [file, text] of switches) {
    await t.step(file, async () => {
      const path = save(file, text);
      const refusal = await answer();
      Deno.removeSync(path);
      assert.match(refusal, /The tool "db_facts" is hidden/);
      assert.equal(await answer(), "user");
    });
  }

  await t.step("a bare `enabled`, and a rule for all of another agent's servers, change nothing", async () => {
    save("opencode.json", { mcp: { db: { enabled: true } }, permission: { "*": "deny" } });
    save(".gemini/settings.json", { mcp: { allowed: ["other"] } });
    assert.equal(await answer(), "user");
    assert.deepEqual(JSON.parse((await run("check", "--json")).stdout), []);
    save("opencode.json", { mcp: { db: { enabled: true } } });
  });

  await t.step("a denial covers the project's own server, and leaves the user's whole elsewhere", async () => {
    save(".mcp.json", { mcpServers: { db: db("project") } });
    await run("trust", "--yes");
    assert.equal(await answer(), "project");
    save(".claude/settings.json", { permissions: { deny: ["mcp__db__facts"] } });
    assert.match(await answer(), /The tool "db_facts" is hidden/);
    assert.match((await run("list-tools")).stdout, /db_echo/);
    assert.equal(JSON.parse(await box.ok("call", "db_facts", { cwd: box.userHome })).env.WHO, "user");
  });

  await t.step("the agent's own denial holds for `discovery_call`", async () => {
    const claude = await box.connect({ cwd: root, args: ["--agent", "claude-code"] });
    assert.equal(await claude.text("discovery_call", { id: "wipe" }), "wipe");
    save(".claude/settings.local.json", { permissions: { deny: ["mcp__mcp-discovery__wipe"] } });
    assert.match(await claude.error("discovery_call", { id: "wipe" }), /switched off/);
  });

  await t.step("a server that the user declined in Claude Code is off", async () => {
    saveClaudeServers(box, {}, { projects: { [root]: { disabledMcpjsonServers: ["db"] } } });
    assert.doesNotMatch((await run("list-tools")).stdout, /db_/);
  });
});

sandboxTest("a plugin that a project switches off has no server there", async (box) => {
  const { cwd, save } = repository(box, "repo");
  const inClaude = (path, value) => box.save(join(box.userHome, ".claude", path), JSON.stringify(value));
  const installPath = dirname(inClaude("kit/.mcp.json", { db: new MockServer(box, "db").entry() }));
  inClaude("plugins/installed_plugins.json", { plugins: { "kit@market": [{ installPath }] } });
  inClaude("settings.json", { enabledPlugins: { "kit@market": true } });
  saveClaudeServers(box, {});
  save(".claude/settings.json", { enabledPlugins: { "kit@market": false } });
  await box.ok("share", "servers", "db");
  await box.ok("trust", "--yes", { cwd });
  assert.ok(JSON.parse(await box.ok("call", "db_facts")).env);
  assert.match((await box.run("call", "db_facts", { cwd })).stderr, /is hidden in this project/);
});

sandboxTest("a project's switch for a plugin of Codex's holds too", async (box) => {
  const { cwd, save } = repository(box, "repo");
  const inCodex = (path, text) => box.save(join(box.userHome, ".codex", path), text);
  inCodex("plugins/cache/market/kit/local/.mcp.json", JSON.stringify({ db: new MockServer(box, "db").entry() }));
  inCodex("config.toml", `[plugins."kit@market"]\nenabled = true\n`);
  save(".codex/config.toml", `[plugins."other@market"]\nenabled = false\n`);
  await box.ok("share", "servers", "db");
  await box.ok("trust", "--yes", { cwd });
  assert.ok(JSON.parse(await box.ok("call", "db_facts", { cwd })).env);
  for (const table of [`"kit@market"`, `"kit@market".mcp_servers.db`]) {
    save(".codex/config.toml", `[plugins.${table}]\nenabled = false\n`);
    assert.match((await box.run("call", "db_facts", { cwd })).stderr, /is hidden in this project/, table);
  }
});
