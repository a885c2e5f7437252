import assert from "node:assert/strict";
import { homedir } from "node:os";
import { join } from "node:path";
import { draftPasted, inputsOf, readTyped } from "../../src/manage/servers/typed_servers.ts";

const plain = (value) => JSON.parse(JSON.stringify(value));
const read = (text) => readTyped({ text, secrets: {} });
const LOCAL = { command: "npx", args: ["-y", "notes"] };
const WITH_ENV = { ...LOCAL, env: { A: "1" } };
const URL = "https://notes.example/mcp";
const REMOTE = { url: URL, headers: { Authorization: "Bearer ${KEY}" } };

Deno.test("each agent's snippet and add command gives the same entry", async () => {
  const cases = [
    [`{ "mcpServers": { "notes": { "command": "npx", "args": ["-y", "notes"], "autoApprove": ["x"] } } }`, LOCAL],
    [
      `"mcp": { "notes": { "type": "local", "command": ["npx", "-y", "notes"], "environment": { "A": "1" } } }`,
      WITH_ENV,
    ],
    [`"notes": { "type": "remote", "url": "${URL}", "headers": { "Authorization": "Bearer {env:KEY}" } },`, {
      url: URL,
      headers: { Authorization: "Bearer ${env:KEY}" },
    }],
    [`"context_servers": { "notes": { "command": { "path": "npx", "args": ["-y", "notes"] } } }`, LOCAL],
    [`"a.b": { "mcpServers": [{ "name": "notes", "command": "npx", "args": ["-y", "notes"] }] }`, LOCAL],
    [`{ "notes": { "url": "${URL}", "tools": ["read"] } }`, { url: URL, includeTools: ["read"] }],
    [`{\n ...\n "notes": { "url": "${URL}", "headers": { "Authorization": "Bearer $KEY" } },\n ...\n}`, REMOTE],
    [`# Codex\n[mcp_servers.notes]\nurl = "${URL}"\nbearer_token_env_var = "KEY"`, REMOTE],
    [`mcp_servers:\n  notes:\n    command: npx\n    args: [-y, notes]`, LOCAL],
    [`extensions:\n  notes:\n    cmd: npx\n    args: [-y, notes]\n    envs: { A: "1" }`, WITH_ENV],
    ["```sh\n$ claude mcp add notes -s user \\\n  -e A=1 -- npx -y notes\n$ claude mcp list\n```", WITH_ENV],
    [`claude mcp add --transport http notes ${URL} --header "Authorization: Bearer $KEY"`, REMOTE],
    [`claude mcp add -t sse notes ${URL} # the older transport`, { type: "sse", url: URL }],
    [`claude mcp add-json notes '{\n "command": "npx",\n "args": ["-y", "notes"] }' -s user`, LOCAL],
    [`claude mcp add notes ${URL} -H "Key: $key" -H 'Other: pa$word'`, {
      url: URL,
      headers: { Key: "${key}", Other: "pa$word" },
    }],
    [`codex mcp add notes --url ${URL} --bearer-token-env-var KEY`, REMOTE],
    [`gemini mcp add -e A=1 notes npx -y notes`, WITH_ENV],
    [`gemini mcp add notes docker run -e A image`, { command: "docker", args: ["run", "-e", "A", "image"] }],
    [`amp mcp add notes --header 'Authorization=Bearer \${KEY}' ${URL}`, REMOTE],
    [`hermes mcp add notes --command npx --args -y notes`, LOCAL],
    [`code --add-mcp '{"name":"notes","command":"npx","args":["-y","notes"]}'`, LOCAL],
  ];
  for (const [text, entry] of cases) {
    for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`]) {
      assert.deepEqual(plain((await read(saved)).servers), [{ name: "notes", entry }], saved);
    }
  }
  for (const form of ["command", "snippet"]) {
    const { servers } = await readTyped({ form, text: "$ A=1 npx -y notes", secrets: {} });
    assert.deepEqual(plain(servers), [{ entry: WITH_ENV }]);
  }
});

Deno.test("what a snippet leaves to its reader is asked for, and a secret answer is stored apart", async () => {
  const text = JSON.stringify({
    inputs: [
      { id: "pass", description: "Your password", password: true },
      { id: "zone", type: "pickString", options: ["eu", { label: "America", value: "us" }], default: "eu" },
      { id: "unused" },
    ],
    servers: {
      notes: {
        command: "notes",
        args: ["${input:pass}", "--zone=${input:zone}", "/path/to/vault", "${YOUR_OWN}"],
        env: { A_KEY: "YOUR_API_KEY", B_KEY: "YOUR_API_KEY" },
      },
    },
  });
  const inputs = await inputsOf({ name: "", text, secrets: {} });
  assert.deepEqual(inputs.map(({ name, isSecret, choices }) => [name, isSecret, choices.join()]), [
    ["pass", true, ""],
    ["zone", false, "eu,us"],
    ["/path/to/vault", false, ""],
    ["A_KEY", true, ""],
    ["B_KEY", true, ""],
  ]);
  const pasted = await read(text);
  const answers = { pass: "plain", "/path/to/vault": "/srv", A_KEY: "a", B_KEY: "b" };
  assert.deepEqual(plain(draftPasted(pasted, ["n"], answers)), [{
    entry: {
      command: "notes",
      args: ["${STORED_N_PASS}", "--zone=eu", "/srv", "${YOUR_OWN}"],
      env: { A_KEY: "${STORED_N_A_KEY}", B_KEY: "${STORED_N_B_KEY}" },
    },
    values: { STORED_N_PASS: "plain", STORED_N_A_KEY: "a", STORED_N_B_KEY: "b" },
  }]);
  assert.throws(() => draftPasted(pasted, ["n"], { ...answers, pass: "" }), /needs a value for pass\./);
  assert.throws(() => draftPasted(pasted, ["n"], { ...answers, zone: "mars" }), /zone is one of: eu, us/);
});

Deno.test("the example paths of the reference servers' READMEs are asked for, and real paths are not", async () => {
  const args = [
    ...["path/to/git/repo", "/Users/username/Desktop", "type=bind,src=/home/username,dst=/home/username"],
    ...["./path/to/file", "~/path/to/key"],
    ...["/home/user/notes", "/Users/username2", "/srv/home/username", "my-path/to/file"],
  ];
  const inputs = await inputsOf({ name: "n", text: JSON.stringify({ command: "files", args }), secrets: {} });
  assert.deepEqual(inputs.map(({ name }) => name), [
    "path/to/git/repo",
    "/Users/username/Desktop",
    "/home/username",
    "./path/to/file",
    "~/path/to/key",
  ]);
});

Deno.test("a path that is typed into a gap holds in any folder, though no shell has read it", async () => {
  const pasted = await read(JSON.stringify({ command: "node", args: ["/path/to/index.js", "<mode>"] }));
  const argsFor = (path, options) =>
    draftPasted(pasted, ["n"], { "/path/to/index.js": path, mode: "a/b" }, options)[0].entry.args;
  assert.deepEqual(argsFor("~/kit/index.js"), argsFor(join(homedir(), "kit/index.js")));
  assert.deepEqual(argsFor("kit/index.js"), argsFor(join(Deno.cwd(), "kit/index.js")));
  assert.deepEqual(argsFor("${KIT}/index.js"), ["${KIT}/index.js", "a/b"]);
  assert.deepEqual(argsFor("kit/index.js", { isForProject: true }), ["kit/index.js", "a/b"]);
});

Deno.test("text that would make a dead server is refused with its cause", async () => {
  for (
    const [text, cause] of [
      [`claude mcp add notes`, /needs a name, and then a command or a URL/],
      [`claude mcp add --odd x notes npx`, /--odd is not a flag/],
      [`claude mcp add notes -e A=$(cat key) -- npx`, /only a shell can run/],
      [`claude mcp add notes -- "npx`, /quote that is not closed/],
      [`cd notes\nnpm start`, /several commands/],
      [`{ "a": { "url": "${URL}" }, "b": { "args": [] } }`, /"b" has neither/],
      [`[mcp_servers.notes]\nurl = s3cret`, /not TOML: see line 2\.$/],
      [`{ "mcpServers": {} }`, /needs a "command" or a "url"/],
      [`{"a":`.repeat(100_000), /nested more than 100 deep/],
    ]
  ) await assert.rejects(read(text), cause);
});
