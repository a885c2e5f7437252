// What is shown of a server: its tools' ids and schemas, and none of its secrets.
import assert from "node:assert/strict";
import { join } from "node:path";
import { redactorFor } from "../../src/servers/config/secrets.ts";
import { toOffer } from "../../src/servers/listing/recording.ts";
import { toListing, toolIds } from "../../src/servers/listing/tools.ts";

const root = Deno.makeTempDirSync();
addEventListener("unload", () => Deno.removeSync(root, { recursive: true }));

Deno.test("ids are valid, distinct, and the same in any order", () => {
  const names = ["a_b", "a.b", "a/b", "only.one", "搜索", "下载", "x".repeat(70), "x".repeat(71)];
  const ids = toolIds("my server", names);
  assert.equal(new Set(ids.values()).size, names.length);
  assert.ok(ids.values().every((id) => /^[\w-]{1,64}$/.test(id)));
  assert.deepEqual([ids.get("a_b"), ids.get("only.one")], ["my_server_a_b", "my_server_only_one"]);
  assert.deepEqual(toolIds("my server", names.toReversed()), ids);
  assert.equal(toolIds("discovery", ["search"]).get("search"), "discovery-search");
});

Deno.test("a pattern in another language's dialect does not cost a tool", () => {
  const properties = { a: { type: "string", pattern: "(?P<x>\\_)" }, pattern: { type: "string", pattern: "^a$" } };
  const { tools: [tool] } = toListing("s", [{ name: "t", inputSchema: { type: "object", properties } }], String);
  assert.deepEqual(JSON.parse(tool.inputSchema).properties, { ...properties, a: { type: "string" } });
});

Deno.test("secrets are hidden in every spelling, and a listing keeps its ordinary words", () => {
  const args = ["--mode", "search", "--api-key", "sesame", "postgres://me:p%40ssw0rd@host/db", root];
  const local = { transport: "stdio", command: "x", args, env: { PLAIN: 'say "this"', AUTH_MODE: "oauth" } };
  const { output, listing } = redactorFor(local, { OTHER_TOKEN: "inherited", LANG: "en_US" }, {});
  assert.equal(output(`p@ssw0rd say \\"this\\" inherited en_US ${root}`), `[hidden] [hidden] [hidden] en_US ${root}`);
  assert.equal(listing("search by oauth with sesame, p%40ssw0rd"), "search by oauth with [hidden], [hidden]");
  const ofAgent = redactorFor(local, { NPM_PIN: `{"version":null}`, API_KEY: "sk-12345" }, {});
  assert.equal(ofAgent.listing("the version of sk-12345"), "the version of [hidden]");
  const spaced = join(root, "Client Notes 2024");
  Deno.mkdirSync(spaced);
  const missing = `No such file: ${spaced}/plan.md`;
  assert.equal(redactorFor({ ...local, args: [spaced] }, {}, {}).output(missing), missing);
  const paths = ["/path/to/folder", "/hook/a1b2c3d4e5f6a7b8", "--token", "/abc/def", "/from/env"];
  assert.equal(
    redactorFor({ ...local, args: paths }, {}, { V: "/from/env" }).output(paths.join(" ")),
    "/path/to/folder [hidden] --token [hidden] [hidden]",
  );
  const remote = {
    transport: "http",
    url: "https://h/a1b2c3d4e5f6a7b8/mcp?key=abcd",
    headers: { authorization: "Bearer opens" },
  };
  assert.equal(redactorFor(remote, {}, {}).listing("a1b2c3d4e5f6a7b8 abcd opens"), "[hidden] [hidden] [hidden]");
});

Deno.test("an app is not advertised, as its page could not call its tools", () => {
  const _meta = { "ui": { resourceUri: "ui://map" }, "ui/resourceUri": "ui://map", "example.com/cost": 1 };
  const { tools: [tool] } = toListing("s", [{ name: "map", inputSchema: {}, _meta }], String);
  assert.deepEqual(JSON.parse(tool.extras), { _meta: { "example.com/cost": 1 } });
  const resources = [{ name: "map", uri: "ui://map" }, { name: "notes", uri: "file:///notes" }];
  const lists = { resources, prompts: [], templates: [], capabilities: {} };
  assert.deepEqual(toOffer(lists, String).resources, resources.slice(1));
});
