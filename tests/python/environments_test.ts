// Which Python runs a file, and where its packages come from.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { REPO } from "../support/program.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";
import { pythonOf, pythonTool, run, TOOLS, usePython, UV_FOLDER } from "./support.ts";

const PREFIX = pythonTool("prefix", "return sys.prefix", "import sys");
const header = (...packages) => `# /// script\n# dependencies = ${JSON.stringify(packages)}\n# ///`;

sandboxTest("with no Python or no uv, the problem names a command and TypeScript goes on", async (box) => {
  const bin = box.env.PATH = join(box.root, "bin");
  box.save("tool_other.ts", toolFile("other"));
  box.save("tool_prefix.py", PREFIX);
  const complaints = async () => (await box.json("check")).map(({ message, hint }) => `${message} ${hint}`).join("\n");
  const doctor = async () => (await box.json("doctor")).checks.find(({ check }) => check === "python");
  assert.match(await complaints(), /^There is no Python.* Run `.*install python.*`/);
  assert.match((await doctor()).fix, /install python/);
  assert.equal(await box.ok("call", "other"), "other");

  box.saveScript(join(bin, "python3"), `echo '["/old/python3", [3, 6, 8]]'`);
  assert.match(await complaints(), /^\/old\/python3 is Python 3.6.8, and tools need 3.9 or later/);

  box.saveScript(join(bin, "python3.9"), `echo A shim talks; exec '${pythonOf("oldest")}' "$@"`);
  assert.equal(await box.ok("call", "prefix"), join(TOOLS, "oldest"));
  assert.match((await doctor()).detail, /^3\.9\.\d+ at .*oldest.*, without uv$/);

  box.save("tool_empty.py", pythonTool("empty", "pass", header()));
  box.save("tool_needy.py", pythonTool("needy", "pass", header("six")));
  assert.match(await complaints(), /^This file lists dependencies, and installing them takes uv. Run `.*uv.*`\.$/);
});

sandboxTest("a .venv in the tools folder is used, and the project's never is", async (box) => {
  const makeVenv = (age, folder) => run(pythonOf(age), "-m", "venv", "--without-pip", join(folder, ".venv"));
  await makeVenv("newest", box.project);
  usePython(box, "oldest");
  box.env.PATH = `.:${join(box.project, ".venv", "bin")}:${box.env.PATH}`;
  box.save("deep/tool_prefix.py", PREFIX);
  const client = await box.connect({ env: { VIRTUAL_ENV: join(box.project, ".venv") } });
  assert.equal(await client.text("prefix"), join(TOOLS, "oldest"));
  const other = await box.connect({ env: { PATH: dirname(pythonOf("newest")) } });
  assert.equal(await other.text("prefix"), join(TOOLS, "oldest"));

  box.save(join(box.userHome, ".local/lib/python3.9/site-packages/mine.py"), "WORD = 'user'\n");
  box.save("tool_mine.py", pythonTool("mine", "return WORD", "from mine import WORD"));
  assert.equal(await client.text("mine"), "user");

  await makeVenv("oldest", box.tools);
  assert.equal(await client.text("prefix"), join(box.tools, ".venv"));
  assert.match(await client.error("mine"), /"mine" is not installed.*uv pip install --python .*\.venv.* mine`/s);
  box.save(".venv/lib/python3.9/site-packages/mine.py", "WORD = 'venv'\n");
  assert.equal(await client.text("mine"), "venv");

  await makeVenv("newest", join(box.tools, "deep"));
  assert.equal(await client.text("prefix"), join(box.tools, "deep", ".venv"));
  Deno.removeSync(join(box.tools, "deep/.venv/bin"), { recursive: true });
  const gone = /The Python in .*deep\/\.venv does not start/;
  assert.match(await other.error("prefix"), gone);
  box.save("deep/tool_prefix.py", `${PREFIX}\n`);
  assert.match(await client.error("prefix"), gone);
});

sandboxTest("uv installs a header's dependencies into cache/, holding up no other file", async (box) => {
  // The real uv, behind a gate.
  const [bin, gate] = [join(box.root, "bin"), join(box.root, "gate")];
  box.saveScript(join(bin, "uv"), `until [ -e '${gate}' ]; do sleep 0.05; done; exec '${UV_FOLDER}/uv' "$@"`);
  usePython(box, "oldest", bin);
  box.configure({ pass_env: ["UV_*"] });
  for (const [name, value] of Object.entries(Deno.env.toObject())) {
    if (/^(SSL_CERT_|UV_.*INDEX)|_PROXY$/i.test(name)) box.env[name] = value;
  }
  const client = await box.connect();
  await client.list();
  box.save("tool_read_yaml.py", Deno.readFileSync(join(REPO, "examples", "tool_read_yaml.py")));
  await until("it is being installed", () => box.log().includes("Installing the dependencies of"));
  await client.expectIds(["prefix"], () => box.save("tool_prefix.py", PREFIX));
  assert.equal(await client.text("prefix"), join(TOOLS, "oldest"));

  await client.expectIds(["prefix", "read_yaml"], () => box.save(gate, ""));
  box.save(join(box.project, "a.yml"), "base: &b {x: 1}\nmore: {<<: *b, when: 2026-01-31}\n");
  const expected = `{"base":{"x":1},"more":{"x":1,"when":"2026-01-31"}}`;
  assert.equal(await client.text("read_yaml", { path: "a.yml" }), expected);

  Deno.removeSync(join(box.home, "cache", "environments"), { recursive: true });
  assert.equal(await client.text("read_yaml", { path: "a.yml" }), expected);

  Deno.removeSync(join(box.tools, "tool_read_yaml.py"));
  const environments = [];
  for (const version of ["1.16.0", "1.17.0"]) {
    const preamble = `${header(`six==${version}`)}\nimport six`.replaceAll("\n", "\r\n");
    box.save("tool_six.py", `\ufeff${pythonTool("which", "return [six.__version__, six.__file__]", preamble)}`);
    const [found, path] = JSON.parse(await client.text("which"));
    assert.deepEqual([found, path.startsWith(join(box.home, "cache"))], [version, true]);
    environments.push(path.split("/lib/")[0]);
  }
  assert.deepEqual(
    (await run("/usr/bin/find", join(box.home, "cache", "environments"), "-name", "installed")).split("\n").map((
      path,
    ) => dirname(path)).sort(),
    environments.sort(),
  );
  box.save("tool_six.py", pythonTool("which", "pass", `# /// script\n# requires-python = ">=3.99"\n# ///`));
  assert.match(await client.error("which"), /uv found no Python that suits/);
  box.save("tool_six.py", pythonTool("which", "pass", header("six==99")));
  assert.match(await client.error("which"), /tool_six.py:1: Cannot install this file's dependencies.*six==99/s);
  assert.deepEqual([...Deno.readDirSync(box.tools)].filter(({ name }) => !name.startsWith("tool_")), []);
});

sandboxTest("`new --python` and the examples work", async (box) => {
  usePython(box, "oldest");
  assert.match(await box.ok("new", "class", "--python"), /tool_class\.py/);
  assert.equal(await box.ok("call", "class", "--args", `{"name":"Ada","excited":true}`), "Hello, Ada!");

  for (const name of ["tool_dates.py", "tool_query_sqlite.py"]) {
    box.save(name, Deno.readFileSync(join(REPO, "examples", name)));
  }
  const client = await box.connect();
  assert.equal(await client.text("days_between", { start: "2024-02-01", end: "2024-03-01" }), "29");
  const database = box.save(join(box.project, "my #1.db"), "");
  const sql = "with recursive n(i) as (select 1 union select i + 1 from n) select i, x'ff' as b, abs(-1) as a from n";
  assert.deepEqual((await client.call("query_sqlite", { database, sql, limit: 2 })).structuredContent, {
    columns: ["i", "b", "a"],
    rows: [[1, "ff", 1], [2, "ff", 1]],
    has_more: true,
  });
  assert.match(await client.error("query_sqlite", { database, sql: "attach 'b.db' as b" }), /not authorized/);
});
