import assert from "node:assert/strict";
import { join } from "node:path";
import { Home } from "../../src/home/home.ts";
import { parseGrants, toPermissions } from "../../src/trust/grants.ts";
import { imposedOn } from "../../src/trust/imposed.ts";
import { gained, grantedByAll, inFolder } from "../../src/trust/narrowing.ts";
import { formatGrants } from "../../src/trust/permissions.ts";

const parse = (grants) => toPermissions(parseGrants(grants));

Deno.test("two declarations leave what both grant, in either order", () => {
  const cases = [
    ["read net env", "none", ""],
    ["read run", "read=/srv", "read=/srv"],
    ["read=/srv/a,/etc", "read=/srv", "read=/srv/a"],
    ["read=/srv/../etc,/srv2", "read=/srv", ""],
    ["write=src,..", "write=src/lib", "write=src/lib"],
    ["write=/srv", "write=.", "write=."],
    ["net=a.example.com,example.org,badexample.com", "net=*.example.com", "net=a.example.com"],
    ["net=*.example.com:443", "net=api.example.com", "net=api.example.com:443"],
    ["net=localhost:1,[::1]", "net=localhost:2,[::1]:3", "net=[::1]:3"],
    ["env=AWS_KEY,A*,HOME", "env=AWS_*", "env=AWS_KEY,AWS_*"],
    ["run=git,/bin/sh sys=cpus", "run=git,sh sys", "sys=cpus run=git"],
    ["call=git_log,db_?", "call=git_*,db_*", "call=git_log,db_?"],
  ];
  for (const [a, b, both] of cases) {
    for (const pair of [[a, b], [b, a]]) assert.equal(formatGrants(grantedByAll(pair.map(parse))), both, String(pair));
  }
});

Deno.test("a relative path meets a fixed one only in the agent's folder", () => {
  const inside = (cwd) => formatGrants(grantedByAll(["read=.", "read=/srv/a"].map((one) => inFolder(parse(one), cwd))));
  assert.deepEqual(["/srv", "/srv/a/b", "/etc", undefined].map(inside), ["read=/srv/a", "read=/srv/a/b", "", ""]);
});

Deno.test("only what was not covered before is a gain", () => {
  assert.equal(formatGrants(gained(parse("read=/srv net=a.com"), parse("read=/srv/a,/etc net"))), "read=/etc net=*");
});

Deno.test("a glob starts at the tools folder, and follows a file through links and into a project", () => {
  const root = Deno.realPathSync(Deno.makeTempDirSync());
  const home = new Home(join(root, ".mcp"));
  home.create();
  const permissions = { "tool_a.ts": "none", "./pack/*": "net", [join(root, "repo", "*")]: "env" };
  Deno.writeTextFileSync(home.config, JSON.stringify({ permissions }));
  Deno.writeTextFileSync(join(home.tools, "tool_a.ts"), "");
  Deno.symlinkSync("tool_a.ts", join(home.tools, "tool_link.ts"));
  const grantsOf = (path) => Object.values(imposedOn(join(home.tools, path), home) ?? {}).join();
  const expected = {
    "tool_a.ts": "none",
    "tool_link.ts": "none",
    "other/tool_a.ts": "",
    "pack/deep/tool_b.ts": "net",
    ".mcp-staging/next.pack/tool_b.ts": "net",
    "../../elsewhere/tool_a.ts": "none",
    "../../repo/.mcp/tools/tool_a.ts": "none,env",
  };
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((path) => [path, grantsOf(path)])), expected);
  Deno.removeSync(root, { recursive: true });
});
