// The layouts here are the ones that the real agents write. tests/agents/plugins_test.ts holds them to that.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { Machine } from "../../src/agents/machine.ts";
import { agentNamed } from "../../src/agents/registry.ts";
import { Home } from "../../src/home/home.ts";
import { resolve } from "../../src/servers/config/endpoint.ts";
import { entryFiles } from "../../src/servers/config/declarations.ts";
import { readEntries } from "../../src/servers/config/entries.ts";
import { takeInventory } from "../../src/servers/config/inventory.ts";
import { findSkills } from "../../src/skills/find.ts";
import { planLinks } from "../../src/skills/plan.ts";
import { mapRoots } from "../../src/skills/roots.ts";
import { skillText } from "../support/sharing.ts";

const ALL = { include: ["*"], exclude: [] };

function user() {
  const root = Deno.realPathSync(Deno.makeTempDirSync());
  const [home, machine] = [new Home(join(root, ".mcp")), new Machine(Deno.build.os, root, () => undefined)];
  const located = (name) => {
    const { configs: [config], skills } = agentNamed(name).places(machine);
    return { agent: agentNamed(name), config, skills, isFound: true };
  };
  const plain = (value) => JSON.parse(JSON.stringify(value).replaceAll(root, "~"));
  return {
    root,
    located,
    save(files) {
      for (const [path, content] of Object.entries(files)) {
        Deno.mkdirSync(dirname(join(root, path)), { recursive: true });
        Deno.writeTextFileSync(join(root, path), typeof content === "string" ? content : JSON.stringify(content));
      }
    },
    async servers(name) {
      const enabled = (await readEntries(located(name))).filter(({ isEnabled }) => isEnabled);
      const around = { home, cwd: root, caller: {} };
      return plain(
        Object.fromEntries(enabled.map((e) => [e.name, resolve(e.definition, e.variablesFile, around).endpoint])),
      );
    },
    links(...names) {
      const { roots, readers } = mapRoots(home, names.map(located), machine);
      const { sightings } = findSkills(roots, () => false);
      const nothing = { existing: new Map(), reserved: new Set(), named: [] };
      const { links, problems } = planLinks({ sightings, connected: readers, selection: ALL, ...nothing });
      assert.deepEqual(problems, []);
      return plain(Object.fromEntries(links));
    },
    [Symbol.dispose]: () => Deno.removeSync(root, { recursive: true }),
  };
}

function installInClaude(me, versions, settings = {}) {
  const plugins = Object.entries(versions).map(([name, version]) => [
    `${name}@m`,
    [{
      scope: name === "local" ? "project" : "user",
      installPath: join(me.root, `.claude/plugins/cache/m/${name}/${version}`),
    }],
  ]);
  me.save({
    ".claude/plugins/installed_plugins.json": { version: 2, plugins: Object.fromEntries(plugins) },
    ".claude/settings.json": {
      enabledPlugins: Object.fromEntries(plugins.map(([id]) => [id, id !== "off@m"])),
      ...settings,
    },
  });
}

Deno.test("Claude Code's enabled plugins bring their servers and skills", async () => {
  using me = user();
  const cache = ".claude/plugins/cache/m";
  const server = { command: "${CLAUDE_PLUGIN_ROOT}/run", args: ["${CLAUDE_PLUGIN_DATA}", "${CLAUDE_PROJECT_DIR}"] };
  installInClaude(me, { a: 1, b: 1, off: 1, local: 1, broken: 1 });
  me.save({
    [`${cache}/a/1/.mcp.json`]: { mcpServers: { db: server } },
    [`${cache}/a/1/skills/review/SKILL.md`]: skillText("review"),
    [`${cache}/a/2/.mcp.json`]: { db: server },
    [`${cache}/b/1/.claude-plugin/plugin.json`]: {
      mcpServers: ["./more.json", "../../off/1/.mcp.json"],
      skills: "./extra",
    },
    [`${cache}/b/1/more.json`]: { db: { url: "https://example.com/" } },
    [`${cache}/b/1/extra/plan/SKILL.md`]: skillText("plan"),
    [`${cache}/off/1/.mcp.json`]: { off: server },
    [`${cache}/off/1/skills/off/SKILL.md`]: skillText("off"),
    [`${cache}/local/1/.mcp.json`]: { local: server },
    [`${cache}/broken/1/.mcp.json`]: "{",
    ".codex/skills/plan/SKILL.md": skillText("plan", "The user's own."),
  });
  const servers = await me.servers("claude-code");
  assert.deepEqual(Object.keys(servers), ["db", "b-db"]);
  const { command, args, env } = servers.db;
  assert.deepEqual([command, ...args], [`~/${cache}/a/1/run`, "~/.claude/plugins/data/a-m", "~"]);
  assert.equal(env.CLAUDE_PLUGIN_ROOT, `~/${cache}/a/1`);
  assert.ok(entryFiles(me.located("claude-code")).includes(join(me.root, cache, "b/1/more.json")));
  assert.deepEqual(me.links("claude-code", "codex"), {
    "~/.claude/skills/plan": "~/.codex/skills/plan",
    "~/.codex/skills/review": `~/${cache}/a/1/skills/review`,
  });

  installInClaude(me, { a: 2, b: 1 }, { deniedMcpServers: [{ serverName: "plugin:b:db" }] });
  assert.deepEqual(Object.values(await me.servers("claude-code")).map(({ command }) => command), [
    `~/${cache}/a/2/run`,
  ]);
});

Deno.test("Codex's enabled plugins do, in their newest version", async () => {
  using me = user();
  const cache = ".codex/plugins/cache/m";
  me.save({
    ".codex/config.toml":
      `[plugins]\n"a@m".mcp_servers.no.enabled = false\n"off@m".enabled = false\n"p@m".enabled = true`,
    [`${cache}/a/1.9.0/.mcp.json`]: { old: { command: "x" } },
    [`${cache}/a/1.10.0-rc.1/.mcp.json`]: { early: { command: "x" } },
    [`${cache}/a/1.10.0/.mcp.json`]: { mcpServers: { db: { command: "./run", cwd: "." }, no: { command: "x" } } },
    [`${cache}/a/1.10.0/skills/review/SKILL.md`]: skillText("review"),
    [`${cache}/off/1/.mcp.json`]: { off: { command: "x" } },
    [`${cache}/off/1/skills/off/SKILL.md`]: skillText("off"),
    [`${cache}/unlisted/1/.mcp.json`]: { unlisted: { command: "x" } },
    [`${cache}/p/local/plugin.json`]: { $schema: "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json" },
    [`${cache}/p/local/mcp.json`]: {
      mcpServers: { portable: { command: "node", args: ["${PLUGIN_ROOT}/s.js", "${PLUGIN_DATA}"] } },
    },
  });
  const { db, portable, ...others } = await me.servers("codex");
  assert.deepEqual([db.command, others], [`~/${cache}/a/1.10.0/run`, {}]);
  assert.deepEqual([portable.args[0], portable.cwd], [`~/${cache}/p/local/s.js`, `~/${cache}/p/local`]);
  assert.match(portable.args[1], /^~\/.codex\/plugins\/data\/agent-plugins\/582171c3e6936cc8\w{48}$/);
  assert.deepEqual(me.links("claude-code", "codex"), {
    "~/.claude/skills/review": `~/${cache}/a/1.10.0/skills/review`,
  });

  // The same plugin in two agents is no clash.
  installInClaude(me, { a: 1 });
  me.save({ ".claude/plugins/cache/m/a/1/.mcp.json": { db: { command: "${CLAUDE_PLUGIN_ROOT}/run" } } });
  const { servers, shared, problems } = await takeInventory(["claude-code", "codex"].map(me.located), ALL, []);
  assert.equal(servers.filter(({ origin }) => origin.name === "db").length, 1);
  assert.deepEqual([shared[0].owners, problems], [["claude-code", "codex"], []]);
});

Deno.test("Gemini CLI's enabled extensions do, with their settings", async () => {
  using me = user();
  const folder = ".gemini/extensions";
  const manifest = (name, more) => ({ name, mcpServers: { [name]: { command: "${extensionPath}${/}run" } }, ...more });
  me.save({
    [`${folder}/a/gemini-extension.json`]: manifest("a", { settings: [{ envVar: "SITE" }, { envVar: "UNSET" }] }),
    [`${folder}/a/.env`]: "SITE=north",
    [`${folder}/a/skills/review/SKILL.md`]: skillText("review"),
    [`${folder}/linked/.gemini-extension-install.json`]: { type: "link", source: join(me.root, "work") },
    "work/gemini-extension.json": manifest("linked"),
    [`${folder}/off/gemini-extension.json`]: manifest("off"),
    [`${folder}/extension-enablement.json`]: {
      off: { overrides: [`!${me.root}/*`] },
      a: { overrides: [`${me.root}/*`, `!${me.root}/work/*`] },
    },
  });
  const { a, linked, ...others } = await me.servers("gemini");
  assert.deepEqual([a.command, a.env, linked.command, others], [
    `~/${folder}/a/run`,
    { SITE: "north" },
    "~/work/run",
    {},
  ]);
  assert.deepEqual(me.links("gemini", "codex"), { "~/.codex/skills/review": `~/${folder}/a/skills/review` });

  me.save({ ".gemini/settings.json": { security: { allowedExtensions: ["/work$"] } } });
  assert.deepEqual(Object.keys(await me.servers("gemini")), ["linked"]);
});
