import assert from "node:assert/strict";
import { join } from "node:path";
import { AGENTS } from "../../src/agents/registry.ts";
import { configIn } from "../support/agents.ts";
import { entriesIn, factsThrough, read, settingsOf } from "../support/moving.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { MockServer, saveClaudeServers, saveCodexServers } from "../support/sharing.ts";

sandboxTest("every agent can be given our servers, move them in, and have them back", async (box) => {
  const local = { command: "tool", args: ["${userHome}/data"], env: { TOKEN: "${DB_TOKEN}" } };
  box.configure({ mcpServers: { db: local } });
  await box.ok("server", "set", "db", "DB_TOKEN=hunter22");
  await box.run("server", "add", "web", "http://127.0.0.1:1/mcp", "--header", "Authorization: Bearer abcd1234");
  await box.ok("stop");
  const files = AGENTS.map(({ name }) => configIn(box, name));
  await Promise.all(
    files.map(({ agent }) =>
      box.ok("server", "export", "db", ...agent.entry.remote?.http ? ["web"] : [], "--agent", agent.name)
    ),
  );
  const exported = files.map(({ config }) => read(config));
  for (const text of exported) assert.ok(text.includes("hunter22") && text.includes(`${box.userHome}/data`), text);

  // Each is read back as the same server, or it would be copied under another name.
  await box.ok("adopt", "servers", "--all");
  assert.deepEqual(Object.keys(settingsOf(box).mcpServers), ["db", "web"]);
  for (const { config } of files) assert.doesNotMatch(read(config), /hunter22|abcd1234|127\.0/);
  await box.ok("teardown", "--yes");
  assert.deepEqual(files.map(({ config }) => read(config)), exported);
});

sandboxTest("an exported entry works by itself, with its folder, values and limits", async (box) => {
  const entry = new MockServer(box, "db").entry({ cwd: "${userHome}", excludeTools: ["crash"], tool_timeout_sec: 900 });
  box.configure({ mcpServers: { db: entry } });
  await box.ok("server", "set", "db", "TOKEN=hunter22");
  for (const agent of ["claude-code", "codex"]) await box.ok("server", "export", "--all", "--agent", agent);
  const { cwd, env } = await factsThrough(box, "claude-code", "db");
  assert.deepEqual([cwd, env.TOKEN], [box.userHome, "hunter22"]);
  const { db } = await entriesIn(box, "codex");
  assert.deepEqual([db.cwd, db.disabled_tools, db.tool_timeout_sec], [box.userHome, ["crash"], 900]);
  assert.equal(JSON.parse(await box.ok("server", "export", "db")).mcpServers.db.type, "stdio");
  assert.match(await box.ok("server", "export", "db", "--agent", "codex"), /its own entry for db already/);
});

sandboxTest("a config that gets a value which was private becomes private", async (box) => {
  const modeOf = (path) => Deno.statSync(path).mode & 0o777;
  const claude = saveClaudeServers(box, { db: { command: "db", env: { TOKEN: "first-token" } } });
  const codex = saveCodexServers(box, { plain: { command: "plain" } });
  for (const config of [claude, codex]) Deno.chmodSync(config, 0o644);
  await box.ok("adopt", "servers", "--all");
  await box.ok("server", "export", "plain", "--agent", "codex");
  assert.deepEqual([claude, codex].map(modeOf), [0o644, 0o644]);

  await box.run("server", "set", "db", "TOKEN=second-token");
  assert.match(await box.ok("server", "export", "db", "--agent", "codex"), /config.toml, which only you may then read/);
  await box.ok("disconnect", "claude-code");
  assert.ok([claude, codex].every((config) => read(config).includes("second-token")));
  assert.deepEqual([claude, codex].map(modeOf), [0o600, 0o600]);
});

sandboxTest("a server that another agent guards is exported only by its name", async (box) => {
  saveClaudeServers(box, { db: new MockServer(box, "db").entry(), wiki: new MockServer(box, "wiki").entry() });
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{}] }] };
  box.save(
    join(box.userHome, ".claude/settings.json"),
    JSON.stringify({ permissions: { ask: ["mcp__db__echo"] }, hooks }),
  );
  const config = saveCodexServers(box, {});
  await box.ok("adopt", "servers", "--all");
  await box.ok("check");
  const guarded = /db is guarded by Claude Code's permissions\.ask, which an entry in Codex lacks/;
  assert.match(await box.ok("server", "export", "--all", "--agent", "codex"), guarded);
  assert.deepEqual(Object.keys(await entriesIn(box, "codex")), ["wiki"]);
  assert.match(await box.ok("server", "export", "db", "--agent", "codex"), guarded);
  assert.match(read(config), /mcp_servers\.db/);
});
