import assert from "node:assert/strict";
import { join } from "node:path";
import { REPO } from "../support/program.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { isAlive, until } from "../support/wait.ts";

const V1 = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const say = (...parts) => ({ content: [{ type: "text", text: parts.join(" ") }] });`;

/** Its tool gives `word`, how often it has been called, a variable, its folder and its process. */
const notes = (word, more = "") =>
  `${V1}
const server = new McpServer({ name: "notes", version: "1" });
let calls = 0;
server.registerTool("tell", {}, () => say(JSON.stringify(["${word}", ++calls, process.env.WHO, process.cwd(), process.pid])));
server.registerPrompt("plan", {}, () => ({ messages: [{ role: "user", content: say("${word}").content[0] }] }));
server.registerResource("all", "notes://all", {}, (uri) => ({ contents: [{ uri: uri.href, text: "${word}" }] }));
${more}
console.log("ready");
await server.connect(new StdioServerTransport());`;

const FORMS = {
  "tool_guarded.ts": `#!/usr/bin/env node\r\n${V1}
    import { version } from "./about.json";
    const server = new McpServer({ name: "guarded", version });
    if (import.meta.main) {
      await new Promise((resolve) => setTimeout(resolve, 50));
      server.registerTool("guarded", {}, () => say(version));
      await server.connect(new StdioServerTransport());
    }`,
  "about.json": `{ "version": "4.5.6", "two words": 1 }`,
  "tool_port.js": `${V1}
    import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
    import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
    function build() {
      const server = new McpServer({ name: "port", version: "1" });
      server.registerTool("port", {}, () => say("listening:", listener.listening));
      return server;
    }
    const listener = createMcpExpressApp().post("/mcp", () => build().connect(new StreamableHTTPServerTransport({})))
      .listen(0, "127.0.0.1");`,
  "tool_exported.ts": `import { Server } from "@modelcontextprotocol/server";
    export const server = new Server({ name: "exported", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({ tools: [{ name: "low.level", inputSchema: { type: "object" } }] }));
    server.setRequestHandler("tools/call", ({ params }) => ({ content: [{ type: "text", text: params.name }] }));`,
  // No server, but it too is loaded with a hook, and ajv requires JSON.
  "tool_plain.ts": `import "@modelcontextprotocol/sdk/validation/ajv";
    import { z } from "zod";
    const Input = z.object({ word: z.string().default("plain") });
    /** @mcpTool */
    export function plain({ word }: z.infer<typeof Input>) { return word; }`,
};

sandboxTest("a file that is a whole server is run as one", async (box, t) => {
  const path = box.save("tool_notes.ts", notes("first"));
  Deno.symlinkSync(join(REPO, "node_modules"), join(box.root, "node_modules"));
  box.save(join(box.home, ".env"), "WHO=user");
  assert.deepEqual(await box.json("check"), []);
  const client = await box.connect();
  const tell = async (agent = client) => JSON.parse(await agent.text("tell"));
  const plan = async (agent = client) => (await agent.sdk.getPrompt({ name: "notes_plan" })).messages[0].content.text;
  const problems = async () => (await box.json("check")).map(({ file, line, code }) => ({ file, line, code }));

  await t.step("with its own names, its state, its prompts and its resources", async () => {
    assert.deepEqual(await client.ids(), ["tell"]);
    await tell();
    assert.deepEqual((await tell()).slice(0, 4), ["first", 2, "user", box.project]);
    assert.equal(await plan(), "first");
    assert.equal((await client.sdk.readResource({ uri: "notes://all" })).contents[0].text, "first");
    assert.match(box.log(), /\[tool_notes\.ts\] .*ready/);
  });

  await t.step("an edit applies to the very next request, and a mistake has its line", async () => {
    const pid = (await tell()).at(-1);
    box.save(path, notes("second", `server.registerTool("added", {}, () => say("new"));`));
    assert.equal(await plan(), "second");
    assert.deepEqual([await client.ids(), isAlive(pid)], [["added", "tell"], false]);
    box.save(path, notes("third", "missing();"));
    assert.match(await client.error("tell"), /tool_notes\.ts:9:1: ReferenceError: missing is not defined/);
    box.save(path, notes("fourth"));
    box.save(join(box.home, ".env"), "WHO=edited");
    assert.deepEqual((await tell()).slice(0, 3), ["fourth", 1, "edited"]);
  });

  await t.step("it is not run where it would have to be confined, or waits for approval", async () => {
    const pid = (await tell()).at(-1);
    const mark = join(box.root, "ran");
    const marking = notes("fifth", `Deno.writeTextFileSync(${JSON.stringify(mark)}, "");`);
    box.configure({ permissions: { "tool_notes.ts": "none" } });
    assert.match(await client.error("tell"), /cannot be confined/);
    await until("it has been stopped", () => !isAlive(pid));
    box.save(path, `/** @permissions none */\n${marking}`);
    box.configure({ review: true });
    await box.ok("approve", "--all", "--yes");
    assert.deepEqual(await problems(), [{ file: path, line: 1, code: "unconfinable" }]);
    box.save(path, marking);
    assert.match(await client.error("tell"), /waiting for approval/);
    assert.throws(() => Deno.statSync(mark), Deno.errors.NotFound);
    await box.ok("approve", "--all", "--yes");
    assert.equal((await tell())[0], "fifth");
    box.save("unnamed.js", "");
    box.save("tool_computed.js", `${V1} new McpServer({}); await import("./" + "unnamed.js");`);
    await box.ok("approve", "tool_computed.js", "--yes");
    assert.match((await box.run("check")).stdout, /unnamed\.js is waiting for approval/);
    Deno.removeSync(join(box.tools, "tool_computed.js"));
  });

  await t.step("in a project it wins over the user's, for as long as the project is trusted", async () => {
    const cwd = join(box.root, "repo");
    box.save(join(cwd, ".mcp", "tools", "tool_notes.ts"), notes("project"));
    box.save(join(cwd, ".mcp", ".env"), "WHO=repo");
    const inside = await box.connect({ cwd });
    assert.equal((await tell(inside))[0], "fifth");
    await box.ok("trust", "--yes", { cwd });
    await box.ok("approve", "--all", "--yes", { cwd });
    const [word, , who, , pid] = await until("it is the project's", async () => {
      const told = await tell(inside);
      return told[0] !== "fifth" && told;
    });
    assert.deepEqual([word, who, await plan(inside), (await tell())[0]], ["project", "repo", "project", "fifth"]);
    await box.ok("untrust", cwd);
    assert.equal((await tell(inside))[0], "fifth");
    await until("it has been stopped", () => !isAlive(pid));
  });

  await t.step("however it means to be started", async () => {
    for (const [name, text] of Object.entries(FORMS)) box.save(name, text);
    await box.ok("approve", "--all", "--yes");
    assert.deepEqual(await problems(), []);
    const texts = await Promise.all(["guarded", "port", "low_level", "plain"].map((id) => client.text(id)));
    assert.deepEqual(texts, ["4.5.6", "listening: false", "low.level", "plain"]);
  });
});
