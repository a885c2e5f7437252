import assert from "node:assert/strict";
import { basename } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

const utf16 = (text) => new Uint8Array(Uint16Array.from(`\ufeff${text}`, (letter) => letter.charCodeAt(0)).buffer);

/** A file, its text, the line of its problem, and what the problem says and advises. */
const MISTAKES = [
  ["tool_syntax.ts", "// one\n// two\nexport function (", 3, /Unexpected/, /./],
  ["tool_import.ts", toolFile("a", "", `\nimport "./absent.ts";`), 2, /Cannot find "\.\/absent\.ts"/, /Create /],
  ["tool_export.ts", toolFile("c", "absent();", `\nimport { absent } from "./helper.ts";`), 2, /absent/, /./],
  ["tool_package.ts", toolFile("d", "", `import "left-pad";`), 1, /"left-pad" is not installed/, /npm install left/],
  ["tool_throw.ts", toolFile("e", "", `\n\nthrow new RangeError("no");`), 3, /RangeError: no/, /top level/],
  ["tool_exit.ts", toolFile("f", "", `\nDeno.exit(0);`), 2, /exits the process/, /top level/],
  ["tool_crash.ts", toolFile("g", "", `\nDeno.kill(Deno.pid, "SIGKILL");`), 2, /SIGKILL/, /top level/],
  ["tool_id.ts", `\n/** Bad. @mcpTool no.dots */\nexport function run() {}`, 3, /no\.dots/, /letters/],
  ["tool_reserved.ts", toolFile("discovery_mine"), 3, /discovery_/, /./],
  ["tool_twin.ts", toolFile("good"), 3, /"good" is already used by .*tool_good\.ts:3/, /another id/],
  ["tool_nothing.ts", "export const answer = 42;", 1, /defines no tool/, /@mcpTool/],
  ["tool_private.ts", "/** Hidden. @mcpTool */\nfunction hidden() {}", 2, /export/, /export/],
  ["tool_tag.ts", "/**\n * Mistagged.\n * @mcp_tool\n */\nexport function run() {}", 3, /@mcp_tool is not/, /@mcpTool/],
  [
    "tool_kept.ts",
    `import { mcpTool } from "mcp_sdk";\nconst kept = mcpTool({}, () => 1);`,
    2,
    /kept is not/,
    /export/,
  ],
  [
    "tool_library.ts",
    `import { mcpTool } from "mcp_sdk";
     export const tool = mcpTool({ description: "Z.", input: { type: "object", "~standard": { vendor: "other", validate() {} } } }, () => 1);`,
    2,
    /other gives no JSON Schema/,
    /zod, ArkType/,
  ],
  ["weather.ts", toolFile("weather"), 2, /start with tool_/, /tool_weather\.ts/],
  ["tool_notepad.ts.txt", toolFile("notepad"), 1, /its ending/, /to tool_notepad\.ts\.$/],
  ["tool_module.mts", toolFile("module"), 1, /its ending/, /to tool_module\.ts\.$/],
  ["tool_json.ts", toolFile("i", "data;", `import data from "./data.json";`), 1, /JSON/, /with \{ type: "json" \}/],
  ["tool_require.js", `const fs = require("node:fs");`, 1, /require is not defined/, /ES module/],
  ["tool_wide.ts", utf16(toolFile("h")), 1, /not UTF-8/, /UTF-8/],
  [
    "tool_schema.ts",
    `import { mcpTool } from "mcp_sdk";
     export const tool = mcpTool({ description: "Bad.", input: { type: "object", properties: { a: { $ref: "#/b" } } } }, () => 1);`,
    2,
    /#\/b/,
    /./,
  ],
];

sandboxTest("each mistake is a problem with a place, and costs no other tool", async (box, t) => {
  box.save("helper.ts", "export const present = 1;");
  box.save("data.json", "{}");
  box.save("tool_notes.txt", "Remember @mcpTool.");
  box.save("tool_good.ts", toolFile("good"));
  box.save("tool_zlast.ts", toolFile("last"));
  for (const [name, text] of MISTAKES) box.save(name, text);
  const problems = await box.json("check");

  for (const [name, , line, message, hint] of MISTAKES) {
    await t.step(name, () => {
      const own = problems.filter(({ file }) => basename(file) === name);
      assert.equal(own.length, 1);
      assert.match(own[0].message, message);
      assert.match(own[0].hint, hint);
      assert.equal(own[0].line, line);
    });
  }
  assert.equal(problems.length, MISTAKES.length);

  const client = await box.connect({ kind: "v1" });
  assert.deepEqual(await client.ids(), ["good", "last"]);
  assert.equal(await client.text("good"), "good");
  assert.deepEqual((await client.call("discovery_search")).structuredContent.problems, problems);
  assert.match((await box.run("call", "weather")).stderr, /may be why:\n.*weather\.ts:2[^]*\nAnd \d+ more, /);
  const { stdout } = await box.run("status");
  for (const { message } of problems) assert.ok(stdout.includes(message) && box.log().includes(message), message);
});

sandboxTest("a file that never finishes loading holds up no other", async (box) => {
  const client = await box.connect();
  await client.list();
  await client.expectIds(["quick"], () => {
    box.save(
      "tool_a_loop.ts",
      toolFile(
        "loop",
        "",
        "const pause = new Int32Array(new SharedArrayBuffer(4));\nwhile (true) Atomics.wait(pause, 0, 0);",
      ),
    );
    box.save("tool_b_quick.ts", toolFile("quick"));
  });
  assert.doesNotMatch(box.log(), /did not finish/);
  const [{ line, message }] = await box.json("check");
  assert.deepEqual([line, message], [2, "The file did not finish loading within 10 s."]);
});

sandboxTest("a file that stops loading keeps its tools listed, and calling one gives the problem", async (box) => {
  box.save("tool_a.ts", toolFile("a"));
  const client = await box.connect();
  assert.equal(await client.text("a"), "a");

  box.save("tool_a.ts", toolFile("a", "return pad;", `import pad from "pad";`));
  assert.match(await client.error("a"), /tool_a\.ts:1:\d+.*"pad" is not installed/);
  assert.deepEqual(await client.ids(), ["a"]);

  box.save("node_modules/pad/package.json", `{ "name": "pad", "version": "1.0.0" }`);
  box.save("node_modules/pad/index.js", `module.exports = "padded";`);
  assert.equal(await client.text("a"), "padded");
});

sandboxTest("of two files with one id, the holder keeps it until it lets go", async (box) => {
  box.save("tool_z.ts", toolFile("same", `return "z";`));
  const client = await box.connect();
  assert.equal(await client.text("same"), "z");
  box.save("tool_a.ts", toolFile("same", `return "a";`));
  assert.match((await box.json("check"))[0].file, /tool_a\.ts$/);
  assert.equal(await client.text("same"), "z");
  Deno.removeSync(`${box.tools}/tool_z.ts`);
  assert.equal(await client.text("same"), "a");
});
