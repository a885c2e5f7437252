// Each limit is met just inside and just outside. Whatever is refused, the connection and the other tools carry on.
import assert from "node:assert/strict";
import { join } from "node:path";
import { LIMITS } from "../../src/base/limits.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { IS_FULL_RUN } from "../support/stress.ts";
import { publishedIn } from "./support/observe.ts";

const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));
const declared = (options, body = "1") =>
  `import { mcpTool } from "mcp_sdk";\nexport default mcpTool(${options}, (args) => ${body});`;
const withArgument = (schema, body) => declared(`{ input: { type: "object", properties: { a: ${schema} } } }`, body);
const arrays = (depth) => `Array(${depth}).fill().reduce((items) => ({ type: "array", items }), {})`;

sandboxTest("calls past a limit are refused, and the connection lives", async (box, t) => {
  box.save("tool_size.ts", withArgument("{}", "JSON.stringify(args.a).length"));
  box.save("tool_evaluate.ts", withArgument("{}", "(0, eval)(args.a)"));
  box.save("tool_pattern.ts", withArgument(`{ type: "string", pattern: "^(a+)+$" }`));
  box.save("tool_again.ts", toolFile("again", `return await context.call("again");`));
  const client = await box.connect();
  const returning = (code) => ["evaluate", { a: code }];

  await t.step("the size of arguments", async () => {
    const fits = LIMITS.argumentBytes - `{"a":""}`.length;
    assert.equal(await client.text("size", { a: "x".repeat(fits) }), String(fits + 2));
    assert.match(await client.error("size", { a: `${"x".repeat(fits - 1)}é` }), /over the limit of 4 MiB/);
  });
  await t.step(
    "the size of a message",
    () => assert.rejects(client.call("size", { a: "x".repeat(12e6) }), /message is over the limit of 9 MiB/),
  );
  await t.step("the depth of arguments and results", async () => {
    assert.equal(await client.text("size", { a: nested(99) }), "198");
    assert.match(await client.error("size", { a: nested(100) }), /nested more than 100 deep/);
    assert.equal((await client.text(...returning(JSON.stringify(nested(100))))).length, 200);
    assert.match(await client.error(...returning(JSON.stringify(nested(200)))), /did run.*nested more than 100 deep/);
  });
  await t.step("the size of a result", async () => {
    const fits = LIMITS.valueBytes - `{"a":""}`.length;
    assert.equal((await client.call(...returning(`({ a: "x".repeat(${fits}) })`))).structuredContent.a.length, fits);
    for (const size of [fits + 1, 5e7]) {
      assert.match(await client.error(...returning(`({ a: "x".repeat(${size}) })`)), /over the limit of 4 MiB/);
    }
    assert.match(await client.error(...returning(`({ a: '"'.repeat(2e6) })`)), /message over the limit of 9 MiB/);
  });
  await t.step("half a character, which strict clients cannot parse", async () => {
    assert.equal(await client.text(...returning(String.raw`"\\ud83d 😀😀".slice(0, -1)`)), "\\ud83d 😀\ufffd");
  });
  await t.step("the time that a pattern may take", async () => {
    assert.match(await client.error("pattern", { a: `${"a".repeat(60)}!` }), /took more than 2 s/);
    assert.match(await client.error("pattern", { a: "!" }), /Input validation failed/);
    assert.equal(await client.text("pattern", { a: "aaa" }), "1");
  });
  await t.step("tools calling tools", async () => assert.match(await client.error("again"), /more than 16 deep/));
});

sandboxTest("files and schemas past a limit are problems, and cost no other tool", async (box) => {
  const padded = (size) => `${declared("{}")}//`.padEnd(size, "x");
  const fields = (count) => `{ properties: Object.fromEntries(Array.from({ length: ${count} }, (_, i) => [i, {}])) }`;
  const cases = {
    large: [padded(LIMITS.fileBytes)],
    too_large: [padded(LIMITS.fileBytes + 1), /the limit is 8 MiB/],
    deep: [withArgument(arrays(63))],
    too_deep: [withArgument(arrays(64)), /nested more than 64 deep/],
    far_too_deep: [withArgument(arrays(1000)), /nested more than 64 deep/],
    deep_default: [withArgument(`{ default: ${JSON.stringify(nested(150))} }`), /more than 100 deep as JSON/],
    too_wide: [withArgument(fields(LIMITS.schemaNodes)), /more than 20000 parts/],
    wordy: [declared(`{ description: "x".repeat(1e6) }`)],
    too_wordy: [declared(`{ description: "é".repeat(6e5) }`), /over the limit of 1 MiB/],
  };
  for (const [id, [text]] of Object.entries(cases)) box.save(`tool_${id}.js`, text);
  await box.ok("start");
  const { tools, problems } = publishedIn(box.home);
  assert.deepEqual(tools.map(({ id }) => id), ["deep", "large", "wordy"]);
  for (const [id, [, expected]] of Object.entries(cases)) {
    assert.match(problems.find(({ file }) => file.endsWith(`tool_${id}.js`))?.message ?? "", expected ?? /^$/, id);
  }
});

sandboxTest("a list that is full keeps the tools that it has, and can still be sent", async (box, t) => {
  const many = (prefix, count, description = `""`) =>
    `import { mcpTool } from "mcp_sdk";\nconst make = () => mcpTool({ description: ${description} }, () => 1);\n` +
    Array.from({ length: count }, (_, i) => `export const ${prefix}${i} = make();`).join("\n");
  box.save("tool_z.ts", toolFile("z"));
  const client = await box.connect();
  await client.text("z");

  async function expectFull(length, pattern) {
    assert.match((await box.run("check")).stdout, pattern);
    const ids = await client.ids();
    assert.deepEqual([ids.length, ids.at(-1)], [length, "z"]);
  }
  await t.step("by size", async () => {
    box.save("tool_a.js", many("a", 12, `"x".repeat(1e6)`));
    await expectFull(9, /tool_a.js: The list is at its limit of 8 MiB, with no room for 4 tools/);
  });
  await t.step("by count", async () => {
    box.save("tool_a.js", many("a", LIMITS.tools));
    await expectFull(LIMITS.tools, /limit of 10000 tools, with no room for 1 tool /);
  });
  if (IS_FULL_RUN) {
    await t.step("and a scan stops at too many folders", async () => {
      Deno.removeSync(join(box.tools, "tool_a.js"));
      for (let i = 0; i <= LIMITS.folders; i++) Deno.mkdirSync(join(box.root, "data", `${i}`), { recursive: true });
      Deno.symlinkSync(join(box.root, "data"), join(box.tools, "data"));
      await expectFull(1, /The scan stopped here, past its limit of 10000 folders/);
    });
  }
});
