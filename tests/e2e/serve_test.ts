import assert from "node:assert/strict";
import { CLIENT_KINDS } from "../support/client.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";

const TOOLS = `
import { audio, content, image, resource, type ToolContext } from "mcp_sdk";

/** An object. @mcpTool @title A point @readOnly @idempotent */
export function point(): { x: number } { return { x: 1 }; }

/** A list. @mcpTool @destructive */
export function list(): number[] { console.log("noise"); Deno.stdout.writeSync(new Uint8Array([123, 10])); return [1, 2]; }

/** Media. @mcpTool */
export function media() {
  return content("Look:", image(new Uint8Array([1, 2, 3])), audio("AAAA"), resource("note://a", "text", "text/plain"));
}

/** Counts, and then waits to be released, since a client drops progress that arrives with the result. @mcpTool */
export async function count(context: ToolContext) {
  for (const done of [1, 2, 2, 3]) context.progress(done, 3, "step " + done);
  return await held.promise;
}
let held = Promise.withResolvers<string>();

/** Lets count finish. @mcpTool */
export function release() { held.resolve("released"); held = Promise.withResolvers(); }

/** Runs until cancelled. @mcpTool */
export function linger(mark: string, context: ToolContext) {
  context.log("lingering " + mark);
  return new Promise<void>((resolve) => context.signal.onabort = () => resolve(context.log("aborted " + mark)));
}

/** Throws. @mcpTool */
export function fail(): string { throw new Error("outer", { cause: new Error("inner") }); }

/** Breaks its type. @mcpTool */
export function lie(): { x: number } { return { x: "1" } as never; }
`;

sandboxTest("every client gets results, progress, cancellation and concurrent calls", async (box, t) => {
  box.save("tool_all.ts", TOOLS);
  await box.ok("start");
  for (const kind of CLIENT_KINDS) {
    await t.step(kind, async () => {
      const client = await box.connect({ kind });
      const listed = Object.fromEntries((await client.list()).map((tool) => [tool.name, tool]));
      assert.deepEqual(listed.point.annotations, { title: "A point", readOnlyHint: true, idempotentHint: true });
      assert.deepEqual(listed.list.annotations, { destructiveHint: true });
      assert.deepEqual(listed.point.outputSchema.required, ["x"]);
      assert.equal(listed.list.outputSchema, undefined);
      assert.notEqual(listed.discovery_call.annotations?.readOnlyHint, true);
      assert.ok(client.sdk.getInstructions().includes(box.tools));

      const point = await client.call("point");
      assert.deepEqual([point.structuredContent, point.content[0].text], [{ x: 1 }, `{"x":1}`]);
      const list = await client.call("list");
      assert.deepEqual([list.structuredContent, list.content[0].text], [undefined, "[1,2]"]);
      assert.deepEqual((await client.call("media")).content, [
        { type: "text", text: "Look:" },
        { type: "image", data: "AQID", mimeType: "image/png" },
        { type: "audio", data: "AAAA", mimeType: "audio/wav" },
        { type: "resource", resource: { uri: "note://a", mimeType: "text/plain", text: "text" } },
      ]);
      assert.match(await client.error("fail"), /outer[^]*inner[^]*tool_all\.ts:\d+/);
      assert.match(await client.error("lie"), /did run.*declared type[^]*x/);
      await assert.rejects(client.call("piont"), { code: -32602, message: /Did you mean "?point/ });

      const steps = [];
      const counting = client.call("count", {}, { onprogress: (step) => steps.push(step) });
      await until("progress arrives", () => steps.length >= 3);
      await client.call("release");
      assert.equal((await counting).content[0].text, "released");
      assert.deepEqual(steps, [1, 2, 3].map((progress) => ({ progress, total: 3, message: `step ${progress}` })));

      const cancellation = new AbortController();
      const lingering = client.call("linger", { mark: kind }, { signal: cancellation.signal });
      await until("the tool is running", () => box.log().includes(`lingering ${kind}`));
      cancellation.abort();
      await assert.rejects(lingering);
      await until("the tool hears of it", () => box.log().includes(`aborted ${kind}`));
    });
  }
  assert.match(box.log(), /\[tool_all\.ts\] noise/);
});

sandboxTest("arguments are taken as sent, forgiven, or refused with the reason", async (box, t) => {
  box.save(
    "tool_echo.ts",
    `/** Echo. @mcpTool */
     export function echo(options: {
       count: number; either?: string | number; dry_run?: boolean; tags?: string[]; where?: { x: number };
       note?: string | null; size?: "small" | "large";
     }) { return [options]; }`,
  );
  const client = await box.connect();
  const accepted = [
    [{ count: 1, either: "8", note: null }, { count: 1, either: "8", note: null }],
    [{ count: "8", either: "8", dry_run: "true" }, { count: 8, either: "8", dry_run: true }],
    [{ count: 1, tags: `["a"]`, where: `{"x":"2"}` }, { count: 1, tags: ["a"], where: { x: 2 } }],
    [{ count: 1, tags: null, wait_for_previous: true }, { count: 1 }],
  ];
  const refused = [
    [{}, /count.*number.*missing/],
    [{ count: "many" }, /count.*number.*"many"/],
    [{ count: "" }, /count.*number/],
    [{ count: null }, /count.*number.*null/],
    [{ count: 1, dryrun: true }, /dryrun.*dry_run/],
    [{ count: 1, where: { x: 1, y: 2 } }, /where\.y/],
    [{ count: 1, size: "huge" }, /size.*"small".*"large".*"huge"/],
    [{ count: 1, tags: ["a", 2] }, /tags\[1\].*string.*2/],
  ];
  for (const [sent, received] of accepted) {
    await t.step(
      JSON.stringify(sent),
      async () => assert.deepEqual(JSON.parse(await client.text("echo", sent)), [received]),
    );
  }
  for (const [sent, reason] of refused) {
    await t.step(JSON.stringify(sent), async () => {
      const message = await client.error("echo", sent);
      assert.match(message, /^Input validation failed/);
      assert.match(message, reason);
    });
  }
});

sandboxTest("an agent writes a tool, reads its mistake, fixes it and calls it, with no new list", async (box) => {
  box.save("tool_other.ts", toolFile("other"));
  const client = await box.connect();
  const search = async (query) => (await client.call("discovery_search", { query })).structuredContent;
  const doubler = (type) => `/** Twice a number. @mcpTool */\nexport const double = (n: ${type}) => 2 * n;`;

  // A search waits only briefly, and under Wine the daemon's first start takes longer.
  await client.text("other");
  box.save("tool_double.ts", doubler("Numbr"));
  const { tools, problems } = await search("twice");
  assert.deepEqual([tools, problems[0].line], [[], 2]);
  assert.match(problems[0].message, /Numbr/);

  box.save("tool_double.ts", doubler("number"));
  const found = await search("twice");
  assert.deepEqual([found.tools.map(({ id }) => id), found.problems], [["double"], []]);
  assert.deepEqual(found.tools[0].input_schema.required, ["n"]);
  assert.equal(await client.text("discovery_call", { id: "double", arguments: { n: 4 } }), "8");
  assert.equal(await client.text("discovery_call", { id: "double", arguments: `{"n":5}` }), "10");
  assert.match(await client.error("discovery_call", { id: "duble" }), /Did you mean "?double/);
});

sandboxTest("after `stop`, a call to a new tool says why it is not listed", async (box) => {
  const client = await box.connect();
  await client.ids();
  await box.ok("stop");
  box.save("tool_fresh.ts", toolFile("fresh"));
  await assert.rejects(client.call("fresh"), /daemon is not running.*mcp-discovery start/);
});
