import assert from "node:assert/strict";
import { join } from "node:path";
import { configIn } from "../support/agents.ts";
import { entriesIn, factsThrough, idsIn, read, settingsOf } from "../support/moving.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { MockServer, saveClaudeServers, saveCodexServers } from "../support/sharing.ts";

sandboxTest("who has which server is the same after adopting", async (box, t) => {
  const mock = (name, more) => new MockServer(box, name).entry({ env: { WHICH: name }, ...more });
  saveClaudeServers(box, { db: mock("production"), one: mock("one"), both: mock("both") });
  saveCodexServers(box, { db: mock("staging"), both: mock("both", { disabled_tools: ["facts"] }) });
  await box.ok("connect", "claude-code", "codex", "hermes");
  await box.ok("share", "servers", "one", "--agent", "codex");
  assert.match(
    await box.ok("adopt", "servers", "--all"),
    /gain db, with its credentials: Hermes[^]*No other agent gains/,
  );
  await box.ok("check");

  await t.step("two servers of one name stay with their agents", async () => {
    assert.equal((await factsThrough(box, "claude-code", "db")).env.WHICH, "production");
    assert.equal((await factsThrough(box, "codex", "db")).env.WHICH, "staging");
  });

  await t.step("one that was shared with Codex alone stays so, and none is given twice", async () => {
    const serversIn = async (agent) => [...new Set((await idsIn(box, agent)).map((id) => id.split("_")[0]))];
    assert.deepEqual(await serversIn("claude-code"), []);
    assert.deepEqual(await serversIn("codex"), ["one"]);
    assert.deepEqual(await serversIn("hermes"), ["both", "db"]);
  });

  await t.step("what Codex hides is hidden from borrowers, and not from Claude Code", async () => {
    assert.ok(!(await idsIn(box, "hermes")).includes("both_facts"));
    assert.equal((await factsThrough(box, "claude-code", "both")).env.WHICH, "both");
  });

  await t.step("a call to a server that only named entries have says that it is not shared", async () => {
    await box.ok("unshare", "servers", "codex-db");
    for (const words of [[], ["text=hi"]]) {
      assert.match((await box.run("call", "codex-db_echo", ...words)).stderr, /`mcp-discovery share servers codex-db`/);
    }
  });

  await t.step("a tool that only named entries have can be switched off", async () => {
    assert.equal(await box.ok("disable", "both_facts", "codex-db_echo"), "Disabled: both_facts, codex-db_echo");
    await box.ok("enable", "both_facts", "codex-db_echo");
    assert.match((await box.run("disable", "both_fatcs")).stderr, /There is no tool/);
  });

  await t.step("an agent that only borrowed one can be given an entry, which hides no less", async () => {
    await box.ok("adopt", "servers", "both", "--agent", "hermes");
    assert.deepEqual((await entriesIn(box, "hermes")).both.tools, { exclude: ["facts"] });
    assert.equal((await factsThrough(box, "hermes", "both")).env.WHICH, "both");
  });

  await t.step("`server remove` takes it from every agent, and says which", async () => {
    await box.ok("share", "servers", "--all");
    const { config } = configIn(box, "codex");
    const sound = read(config);
    box.save(config, `${sound}oops`);
    assert.match((await box.run("server", "remove", "both")).stderr, /config.toml.*not valid TOML/);
    box.save(config, sound);
    assert.match(
      await box.ok("server", "remove", "both"),
      /claude-code's entry both[^]*codex's entry both[^]*hermes's entry both/,
    );
    assert.deepEqual(Object.keys(await entriesIn(box, "codex")), ["db", "mcp-discovery"]);
    assert.ok(!(await idsIn(box, "gemini")).some((id) => id.startsWith("both_")));
  });

  await t.step("doctor names an entry whose server has gone, and its fix works", async () => {
    const settings = settingsOf(box);
    delete settings.mcpServers.one;
    box.configure(settings);
    const { stdout } = await box.run("doctor");
    assert.match(stdout, /Claude Code's entry one cannot work[^]*server export one --agent claude-code/);
    await box.ok("server", "export", "one", "--agent", "claude-code");
    assert.deepEqual((await entriesIn(box, "claude-code")).one, mock("one"));
  });
});

sandboxTest("an entry that a policy admits by its command is left as it is", async (box) => {
  const config = saveClaudeServers(box, { db: { command: "db", args: ["x"] } });
  box.save(
    join(box.userHome, ".claude/settings.json"),
    JSON.stringify({ allowedMcpServers: [{ serverCommand: ["db", "x"] }] }),
  );
  const before = read(config);
  assert.match(await box.ok("adopt", "servers", "db"), /left as it is: allowedMcpServers/);
  assert.equal(read(config), before);
});

sandboxTest("no agent's server comes by another's secret", async (box) => {
  const entry = (name, TOKEN) => new MockServer(box, name).entry({ env: { TOKEN } });
  saveClaudeServers(box, { gh: entry("gh", "claudes-secret") });
  saveCodexServers(box, { gh: entry("gh", "codexs-secret") });
  // These two have the same words, and each fills them in from its own file.
  const db = entry("db", "${DB_TOKEN}");
  box.save(configIn(box, "hermes").config, JSON.stringify({ mcp_servers: { db } }));
  box.save(configIn(box, "gemini").config, JSON.stringify({ mcpServers: { db } }));
  for (const name of ["hermes", "gemini"]) box.save(join(box.userHome, `.${name}/.env`), `DB_TOKEN=${name}s-secret\n`);
  assert.match(await box.ok("adopt", "servers", "--all"), /db has its own copy of DB_TOKEN from .*hermes.\.env/);

  const agents = [["claude-code", "gh"], ["codex", "gh"], ["hermes", "db"], ["gemini", "db"]];
  const secrets = await Promise.all(
    agents.map(async ([agent, server]) =>
      Object.values((await factsThrough(box, agent, server)).env).filter((value) => value.endsWith("s-secret"))
    ),
  );
  assert.deepEqual(secrets, [["claudes-secret"], ["codexs-secret"], ["hermess-secret"], ["geminis-secret"]]);

  await box.ok("teardown", "--yes");
  await box.ok("adopt", "servers", "--all");
  assert.deepEqual(Object.keys(settingsOf(box).mcpServers).sort(), ["codex-gh", "db", "gemini-db", "gh"]);
});

sandboxTest("an agent's rules guard a server whose entry is deleted, or that is added again", async (box) => {
  const db = new MockServer(box, "db").entry();
  saveClaudeServers(box, { db });
  box.save(join(box.userHome, ".claude/settings.json"), JSON.stringify({ permissions: { ask: ["mcp__db__echo"] } }));
  await box.ok("adopt", "servers", "db");
  saveClaudeServers(box, {});
  const echo = async (agent) => (await box.run("call", "db_echo", "--agent", agent)).stderr;
  assert.match(await echo("codex"), /needs a yes because Claude Code/);
  assert.deepEqual(await idsIn(box, "claude-code"), []);

  await box.ok("share", "servers", "db", "--agent", "claude-code");
  assert.match(await echo("claude-code"), /needs a yes because Claude Code/);

  await box.ok("server", "remove", "db");
  box.configure({});
  await box.ok("connect", "claude-code", "codex");
  await box.ok("server", "add", "db", "--", db.command, ...db.args);
  assert.deepEqual(Object.keys(await entriesIn(box, "claude-code")), ["mcp-discovery", "db"]);
  assert.deepEqual(Object.keys(await entriesIn(box, "codex")), ["mcp-discovery"]);
  saveClaudeServers(box, {});
  assert.match(await echo("codex"), /needs a yes because Claude Code/);
  assert.deepEqual(await idsIn(box, "claude-code"), []);
});

sandboxTest("setup gives an agent an entry for a server that its rules name", async (box) => {
  const [db, wiki] = ["db", "wiki"].map((name) => new MockServer(box, name).entry());
  box.configure({ mcpServers: { db, wiki } });
  saveClaudeServers(box, {});
  box.save(join(box.userHome, ".claude/settings.json"), JSON.stringify({ permissions: { deny: ["mcp__db__echo"] } }));
  await box.ok("setup", "--yes", "--no-service");
  assert.deepEqual(Object.keys(await entriesIn(box, "claude-code")), ["mcp-discovery", "db"]);
});

sandboxTest("adopting again with a new token keeps the old server, and says how to remove it", async (box) => {
  const db = (TOKEN) => ({ db: new MockServer(box, "db").entry({ env: { TOKEN } }) });
  saveClaudeServers(box, db("first-token"));
  assert.doesNotMatch(await box.ok("adopt", "servers", "db"), /differs/);
  await box.ok("teardown", "--yes");
  saveClaudeServers(box, db("second-token"));
  assert.match(await box.ok("adopt", "servers", "db"), /db in your list differs.*`mcp-discovery server remove db`/);
  await box.ok("server", "remove", "db");
  assert.deepEqual(Object.keys(settingsOf(box).mcpServers), ["claude-code-db"]);
  assert.equal((await factsThrough(box, "claude-code", "db")).env.TOKEN, "second-token");
});
