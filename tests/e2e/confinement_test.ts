import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

/** A tool that runs whatever code it is sent, so that one host can try everything. */
const probe = (id, header) =>
  `${header}
/** @mcpTool ${id} */
export function run(code: string, context: ToolContext) { return eval(\`(async () => { \${code} })()\`); }`;

const quoted = JSON.stringify;

sandboxTest("a confined tool has what it declares and nothing else", async (sandbox, t) => {
  const note = sandbox.save(join(sandbox.userHome, "My Notes", "a.txt"), "note");
  const secret = sandbox.save(join(sandbox.userHome, "secret.txt"), "secret");
  const out = sandbox.save(join(sandbox.project, "out", "a.txt"), "");
  sandbox.save(join(sandbox.home, ".env"), "TOKEN=t\nOTHER=o\nAWS_KEY=k\n");
  const [open, closed] = [0, 1].map(() =>
    Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("hi"))
  );
  sandbox.defer(() => Promise.all([open.shutdown(), closed.shutdown()]));
  const grants = `read="~/My Notes" write=out net=127.0.0.1:${open.addr.port} env=TOKEN,AWS_* sys=hostname call=ok_*`;
  sandbox.save("tool_probe.ts", probe("probe", `// @permissions ${grants}`));
  sandbox.save("tool_wide.ts", probe("wide", "// @permissions run=/bin/sh ffi sys"));
  sandbox.save("tool_ok.ts", toolFile("ok_one"));
  sandbox.save("tool_other.ts", toolFile("other"));
  const client = await sandbox.connect();
  const allowed = (code, id = "probe") => client.text(id, { code });
  const denied = (code, id = "probe") => client.error(id, { code });

  await t.step("what is granted works", async () => {
    assert.equal(await allowed(`return Deno.readTextFile(${quoted(note)})`), "note");
    await allowed(`await Deno.writeTextFile("out/a.txt", "written")`);
    assert.equal(Deno.readTextFileSync(out), "written");
    assert.equal(await allowed(`return (await fetch("http://127.0.0.1:${open.addr.port}")).text()`), "hi");
    assert.equal(await allowed(`return Deno.env.get("TOKEN") + process.env.AWS_KEY`), "tk");
    assert.equal(await allowed("return Deno.hostname()"), Deno.hostname());
    assert.equal(await allowed(`return context.call("ok_one")`), "ok_one");
    const shell = `new Deno.Command("/bin/sh", { args: ["-c", "exit 7"] }).outputSync().code`;
    assert.equal(await allowed(`return ${shell}`, "wide"), "7");
    assert.equal(await allowed("return Deno.uid()", "wide"), String(Deno.uid()));
    assert.match(await denied(`Deno.dlopen("/no/such.so", {})`, "wide"), /Could not open library/);
  });

  await t.step("each denial names the permission to add", async () => {
    const text = `{ with: { type: "text" } }`;
    for (
      const [code, grant] of [
        [`Deno.readFileSync(${quoted(secret)})`, "read=~/secret.txt"],
        [`Deno.readFileSync(${quoted(`${note}/../../secret.txt`)})`, "read=~/secret.txt"],
        [`(await import("node:fs")).readFileSync(${quoted(secret)})`, "read=~/secret.txt"],
        [`await import(${quoted(secret)}, ${text})`, "read=~/secret.txt"],
        [`await fetch(${quoted(`file://${secret}`)})`, "read=~/secret.txt"],
        [`Deno.readFileSync(${quoted(join(sandbox.home, ".env"))})`, "read=~/.mcp/.env"],
        [`Deno.writeTextFileSync(${quoted(note)}, "")`, 'write="~/My Notes/a.txt"'],
        [`Deno.linkSync(${quoted(secret)}, "out/link")`, "read=~/secret.txt"],
        [`await fetch("http://127.0.0.1:${closed.addr.port}")`, `net=127.0.0.1:${closed.addr.port}`],
        [`Deno.env.get("OTHER")`, "env=OTHER"],
        ["process.env.OTHER", "env=OTHER"],
        ["Deno.env.toObject()", "env=*"],
        ["Deno.osRelease()", "sys=osRelease"],
        [`new Deno.Command("/bin/sh").outputSync()`, "run=/bin/sh"],
        [`Deno.dlopen("/no/such.so", {})`, "ffi=/no/such.so"],
        [`await context.call("other")`, "call=other"],
      ]
    ) {
      const message = await denied(code);
      assert(message.includes(`Add ${grant} to the file's @permissions.`), `${code}\n${message}`);
      assert.doesNotMatch(message, /--allow/);
    }
    assert.equal(Deno.readTextFileSync(note), "note");
  });

  await t.step("it cannot widen its rights", async () => {
    assert.equal(await allowed(`return Deno.permissions.requestSync({ name: "read" }).state`), "denied");
    await denied(`new Worker("data:text/javascript,", { type: "module", deno: { permissions: { read: true } } })`);
    await denied(`Deno.symlinkSync(${quoted(secret)}, "out/link")`);
    assert.match(await denied(`new (await import("node:inspector")).Session().connect()`, "wide"), /No confined tool/);
    await denied(`await import("http://127.0.0.1:${closed.addr.port}/a.js")`);
  });

  await t.step("an exit, or nonsense on its channel, fails only its own call", async () => {
    const channel = `new (await import("node:net")).Socket({ fd: 3 })`;
    assert.match(await denied("Deno.exit(3)"), /exited with code 3/);
    for (const nonsense of ["null", '{"type":"progress","call":1}', "} not json"]) {
      await denied(`${channel}.write(${quoted(`${nonsense}\n`)}); await new Promise(() => {})`);
      assert.equal(await client.text("other"), "other");
    }
  });

  await t.step("list-tools shows each tool's rights", async () => {
    const listed = Object.fromEntries((await sandbox.json("list-tools")).map((tool) => [tool.id, tool]));
    assert.deepEqual([listed.probe.confined, listed.wide.confined, listed.other.confined], [true, false, false]);
    assert.deepEqual(listed.wide.permissions, { sys: ["*"], run: ["/bin/sh"], ffi: ["*"] });
    assert.equal(listed.other.permissions, null);
    assert((await sandbox.ok("list-tools")).includes(`\n  rights: confined: ${grants}\n`));
  });

  await t.step("a relative write grant never reaches the home, or another tool's file", async () => {
    sandbox.save("tool_here.ts", toolFile("here", undefined, "// @permissions write=."));
    assert.equal(await client.text("here"), "here");
    const { code, stderr } = await sandbox.run("call", "here", { cwd: sandbox.userHome });
    assert.equal(code, 1);
    assert.match(stderr, /write=\. would let it write to ~\/\.mcp/);

    const linked = sandbox.save(join(sandbox.root, "dotfiles", "linked.ts"), toolFile("linked"));
    Deno.symlinkSync(linked, join(sandbox.tools, "tool_linked.ts"));
    await client.text("linked");
    assert.match((await sandbox.run("call", "here", { cwd: join(linked, "..") })).stderr, /write to .*linked\.ts/);
  });

  await t.step("an edit to the declaration applies to the next call", async () => {
    sandbox.save("tool_probe.ts", probe("probe", "// @permissions env=OTHER"));
    assert.equal(await allowed(`return Deno.env.get("OTHER")`), "o");
    await denied(`Deno.env.get("TOKEN")`);
  });
});

sandboxTest("a file is confined while it loads", async (sandbox, t) => {
  const secret = sandbox.save(join(sandbox.userHome, "secret.json"), '"secret"');
  const mark = join(sandbox.project, "mark");
  const leaveMark = `Deno.writeTextFileSync(${quoted(mark)}, "");`;
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("export default 'remote';", { headers: { "content-type": "text/javascript" } }),
  );
  sandbox.defer(() => server.shutdown());
  const remote = `http://127.0.0.1:${server.addr.port}`;
  const forged = {
    type: "described",
    description: {
      tools: [{ options: { id: "forged" }, binding: { export: "run", parameters: [] } }],
      problems: [],
      broken: false,
      launch: {},
    },
  };
  const files = {
    "tool_top.ts": toolFile("top", undefined, `// @permissions\n${leaveMark}`),
    "tool_data.ts": toolFile(
      "data",
      "return s;",
      `// @permissions\nimport s from ${quoted(secret)} with { type: "json" };`,
    ),
    "tool_both.ts": `// @permissions\nimport "${remote}/a.js";\nimport ${quoted(secret)} with { type: "text" };`,
    "tool_lazy.ts": toolFile("lazy", `await import(${quoted(secret)}, { with: { type: "text" } });`, "// @permissions"),
    "tool_misspelt.ts": toolFile("misspelt", undefined, `// @permisions read=/a\n${leaveMark}`),
    "tool_late.ts": toolFile("late", undefined, `${leaveMark}\n// @permissions`),
    "tool_helped.ts": toolFile("helped", undefined, 'import "./declares.ts";'),
    "declares.ts": `// @permissions\n${leaveMark}`,
    "tool_forger.ts": `// @permissions
      import { Socket } from "node:net";
      if (Deno.args[0] === "__indexer") {
        new Socket({ fd: 3 }).write(${quoted(`${quoted(forged)}\n`)});
        await new Promise(() => {});
      }
      export function run() { ${leaveMark} }`,
    "tool_remote.ts": toolFile(
      "remote",
      `return [a, await import("${remote}/" + "b.js").catch(() => "denied")];`,
      `// @permissions\nimport a from "${remote}/a.js";`,
    ),
    "own/tool_own.ts": `// @permissions none
      import { mcpTool, Type } from "mcp_sdk";
      import helper from "../helper.ts";
      import data from "./data.json" with { type: "json" };
      import installed from "installed";
      export const own = mcpTool({ input: Type.Object({ n: Type.Number() }) }, ({ n }) => [n, helper, data, installed]);`,
    "helper.ts": 'export default "helper";',
    "own/data.json": '"data"',
    "node_modules/installed/package.json": '{ "name": "installed", "main": "index.js" }',
    "node_modules/installed/index.js": 'module.exports = require("./inner.js");',
    "node_modules/installed/inner.js": 'module.exports = "installed";',
  };
  for (const [path, text] of Object.entries(files)) sandbox.save(path, text);
  const problems = await sandbox.json("check");
  const problemIn = (name) => {
    const { line, message, hint } = problems.find(({ file }) => file.endsWith(name));
    return `${line}: ${message} ${hint}`;
  };

  await t.step("a denial, or a faulty declaration, is a problem, and nothing is done", () => {
    assert.match(problemIn("tool_top.ts"), /^2: .* Add write=".*mark" to the file's @permissions/);
    assert.match(problemIn("tool_data.ts"), /Add read=~\/secret\.json to/);
    assert.match(problemIn("tool_both.ts"), /Add read=~\/secret\.json to/);
    assert.match(problemIn("tool_misspelt.ts"), /^1: .*misspelt/);
    assert.match(problemIn("tool_late.ts"), /^2: .*before the file's code/);
    assert.match(problemIn("declares.ts"), /^1: .*cannot confine a helper/);
    assert.equal(problems.length, 6, quoted(problems));
    assert(!existsSync(mark));
  });

  await t.step("its own imports load, and fetch nothing more", async () => {
    assert.deepEqual(JSON.parse(await sandbox.ok("call", "own", "--args", '{"n":1}')), [
      1,
      "helper",
      "data",
      "installed",
    ]);
    assert.deepEqual(JSON.parse(await sandbox.ok("call", "remote")), ["remote", "denied"]);
    assert.match((await sandbox.run("call", "lazy")).stderr, /Add read=~\/secret\.json to/);
  });

  await t.step("a file that writes its own description is still confined", async () => {
    assert.match((await sandbox.run("call", "forged")).stderr, /Add write=/);
    assert(!existsSync(mark));
  });
});
