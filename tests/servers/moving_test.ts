import assert from "node:assert/strict";
import { join } from "node:path";
import { launchOf } from "../../src/agents/agent.ts";
import { configIn } from "../support/agents.ts";
import { entriesIn, read, settingsOf } from "../support/moving.ts";
import { sandboxTest } from "../support/sandbox.ts";

const LIVED_IN = {
  codex: `# Mine\r
[mcp_servers.git]  # versions\r
command = 'uvx'\r
args = [ "git-mcp",  "--token", "ghp_0123456789abcdefghij" ] # keep\r
tool_timeout_sec = 900\r
\r
[mcp_servers.git.tools.git_commit]\r
approval_mode = "prompt"\r
\r
[mcp_servers.docs]\r
url = "http://127.0.0.1:1/mcp"\r
bearer_token_env_var = "DOCS_TOKEN"\r
disabled_tools = ["purge"]\r
\r
[mcp_servers.git.env]\r
LEVEL = "3"   # why\r
`,
  gemini: `\ufeff{ // Mine
\t"mcpServers": {
\t\t"日本": {"trust": true, "command": "x", "cwd": "/tmp", "env": {"KEY": "$MY_KEY"} /* why */, "excludeTools": ["drop"]},
\t\t"web": { "httpUrl": "http://127.0.0.1:2/mcp", "headers": { "X-Key": "abcdefgh12345678" }, "timeout": 5000 }
\t}
}`,
  opencode:
    `{"mcp":{"far":{"type":"remote","url":"http://127.0.0.1:3/","enabled":true},"near":{"type":"local","command":["a","b"],"environment":{"A":"{env:B}"}}}}`,
  hermes: `mcp_servers:
    notes:   # mine
        command: 'notes'
        env:
            NOTES_TOKEN: \${SHELLS_TOKEN}
        tools: {exclude: [wipe]}
    events:
        url: http://127.0.0.1:4/sse
        transport: sse
other: [1,2.50]
`,
};

sandboxTest("moving in changes only how servers are reached, and moving out gives the bytes back", async (box, t) => {
  const paths = Object.fromEntries(
    Object.entries(LIVED_IN).map(([name, text]) => [name, box.save(configIn(box, name).config, text)]),
  );
  const assertFirstBytes = () => {
    for (const [name, text] of Object.entries(LIVED_IN)) {
      assert.deepEqual(Deno.readFileSync(paths[name]), new TextEncoder().encode(text), read(paths[name]));
    }
  };
  await box.ok("setup", "--yes", "--no-service");
  const said = await box.ok("adopt", "servers", "--all");

  await t.step("each entry runs us, and keeps what is its agent's business", async () => {
    assert.match(said, /These agents gain git, with its credentials: Hermes Agent, Gemini CLI, opencode/);
    const kept = {};
    for (const name of Object.keys(LIVED_IN)) {
      const { "mcp-discovery": _, ...entries } = await entriesIn(box, name);
      for (const [server, { command: _, args: __, ...rest }] of Object.entries(entries)) {
        assert.deepEqual(launchOf(configIn(box, name).agent, entries[server]).args.slice(-5), [
          "serve",
          "--server",
          server,
          "--agent",
          name,
        ]);
        kept[server] = rest;
      }
    }
    assert.ok(["DOCS_TOKEN", "HTTPS_PROXY"].every((name) => kept.docs.env_vars.includes(name)));
    assert.deepEqual({ ...kept, docs: Object.keys(kept.docs) }, {
      git: { tool_timeout_sec: 900, tools: { git_commit: { approval_mode: "prompt" } } },
      docs: ["disabled_tools", "env_vars"],
      日本: { trust: true, env: { MY_KEY: "${MY_KEY:-}" }, excludeTools: ["drop"] },
      web: { timeout: 5000 },
      far: { type: "local", enabled: true },
      near: { type: "local" },
      notes: { env: { SHELLS_TOKEN: "${SHELLS_TOKEN}" }, tools: { exclude: ["wipe"] } },
      events: {},
    });
    assert.doesNotMatch(read(paths.codex) + read(join(box.home, "config.json")), /ghp_/);
    assert.match(await box.ok("adopt", "servers", "--all"), /Nothing to do/);
  });

  await t.step("teardown", async () => {
    await box.ok("teardown", "--yes");
    assertFirstBytes();
  });

  await t.step("and again, having adopted before connecting, with one agent leaving first", async () => {
    await box.ok("adopt", "servers", "--all");
    await box.ok("connect");
    await box.ok("disconnect", "codex");
    assert.equal(read(paths.codex), LIVED_IN.codex);
    await box.ok("teardown", "--yes");
    assertFirstBytes();
  });

  await t.step("what was changed meanwhile, on either side, is kept", async () => {
    await box.ok("adopt", "servers", "git", "docs");
    box.save(paths.codex, read(paths.codex).replace("900", "30"));
    const settings = settingsOf(box);
    settings.mcpServers.docs.url = "http://127.0.0.1:9/new";
    box.configure(settings);
    assert.match(await box.ok("disconnect", "codex"), /docs back, with today's definition/);
    const { git, docs } = await entriesIn(box, "codex");
    assert.deepEqual([git.command, git.env, git.tool_timeout_sec], ["uvx", { LEVEL: "3" }, 30]);
    assert.deepEqual(docs, {
      url: "http://127.0.0.1:9/new",
      bearer_token_env_var: "DOCS_TOKEN",
      disabled_tools: ["purge"],
    });
  });
});

sandboxTest("a remote entry comes back without what was added for our process", async (box) => {
  const text = `[mcp_servers.docs]\nurl = "http://127.0.0.1:1/mcp"\n`;
  const path = box.save(configIn(box, "codex").config, text);
  await box.ok("adopt", "servers", "docs");
  box.save(path, read(path).replace("env_vars = [", 'enabled = true\nenv = { A = "1" }\nenv_vars = ["B", '));
  const said = await box.ok("teardown", "--yes");
  assert.deepEqual(await entriesIn(box, "codex"), { docs: { url: "http://127.0.0.1:1/mcp", enabled: true } });
  assert.match(said, /docs is remote.*"env", "env_vars"/);
});

sandboxTest(
  "entries that are interleaved or edited come back whole, and one that we could not run is left",
  async (box) => {
    const codex =
      ["a", "b"].map((name) => `[mcp_servers.${name}]\ncommand='${name}'\ntool_timeout_sec = 90\n`).join("\n") +
      ["a", "b"].map((name) => `[mcp_servers.${name}.env]\nLEVEL = '1'  # for ${name}\n`).join("");
    const hermes = "mcp_servers:\n  tls:\n    url: https://127.0.0.1:1/\n    ssl_verify: false\n";
    const paths = Object.entries({ codex, hermes }).map(([name, text]) => box.save(configIn(box, name).config, text));
    assert.match(await box.ok("adopt", "servers", "b", "tls"), /tls is left as it is: .*"ssl_verify"/);
    await box.ok("adopt", "servers", "a");
    assert.equal(read(paths[1]), hermes);
    box.save(paths[0], read(paths[0]).replace("= 90\n", "= 30\n"));
    await box.ok("teardown", "--yes");
    assert.equal(read(paths[0]), codex.replace("= 90\n", "= 30\n"));
  },
);
