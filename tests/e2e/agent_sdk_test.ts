import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readList } from "../../sdk/typescript/catalog.ts";
import { autoDiscoverTools, Content, ToolError } from "../../sdk/typescript/mod.ts";
import { program, REPO } from "../support/program.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { MockServer, saveClaudeServers } from "../support/sharing.ts";
import { isAlive, until } from "../support/wait.ts";

const SDK = import.meta.resolve("../../sdk/typescript/mod.ts");
const TOOLS = `import { image, type ToolContext } from "mcp_sdk";
/**
 * @title The same
 * @mcpTool
 */
export const same = (value: unknown) => value;
/** @mcpTool */
export const picture = () => image("YWJj");
/** @mcpTool */
export const runner = (): number => Deno.ppid;
/** @mcpTool */
export const sleep = (context: ToolContext) =>
  new Promise((resolve) => (console.log("asleep"), context.signal.onabort = () => resolve(console.log("woken"))));
`;

sandboxTest("the TypeScript agent SDK", async (box, { step }) => {
  box.save("tool_all.ts", TOOLS);
  await box.ok("check");
  // The SDK hands on this process's environment, which is not the sandbox's.
  const { command, args } = program();
  const cleared = ["/usr/bin/env", "-i", ...Object.entries(box.env).map((pair) => pair.join("=")), command, ...args];
  async function discover(allowed, options = {}) {
    const [tools, events] = [new Map(), []];
    const registry = {
      registerTool: (tool) => (events.push(`+${tool.id}`), tools.set(tool.id, tool)),
      unregisterTool: (id) => (events.push(`-${id}`), tools.delete(id)),
    };
    const discovery = await autoDiscoverTools(registry, allowed, { home: box.home, command: cleared, ...options });
    box.defer(discovery.stop);
    return { tools, events, stop: discovery.stop };
  }
  const { tools, events, stop } = await discover();

  await step("a tool has the list's fields, and gives results of their own types", async () => {
    const same = tools.get("same");
    assert.deepEqual([same.name, same.inputSchema.required, same.outputSchema], ["The same", ["value"], undefined]);
    for (const value of [5, "5", null, "é\u2028"]) assert.equal(await same({ value }), value);
    const block = { type: "image", data: "YWJj", mimeType: "image/png" };
    assert.deepEqual(await tools.get("picture")(), new Content([block]));
    await assert.rejects(same({ valeu: 1 }), (error) => error instanceof ToolError && /"value"/.test(error.message));
  });

  await step("a project's tool replaces the user's while the project is trusted", async () => {
    const file = box.save(join(box.project, ".mcp", "tools", "tool_same.ts"), toolFile("same", `return "ours";`));
    const here = await discover(["same"], { cwd: box.project });
    await box.ok("trust", "--yes");
    await until("it is the project's", () => here.tools.get("same").source === file);
    assert.equal(await here.tools.get("same")(), "ours");
    await box.ok("untrust");
    await until("it is the user's", () => here.tools.get("same").name === "The same");
    await here.stop();
  });

  await step("a call can be cancelled, and calls go on after the runner is killed", async () => {
    const cancellation = new AbortController();
    const sleeping = assert.rejects(tools.get("sleep")({}, cancellation), { name: "AbortError" });
    await until("it sleeps", () => box.log().includes("asleep"));
    cancellation.abort();
    await sleeping;
    await until("it wakes", () => box.log().includes("woken"));
    const pid = await tools.get("runner")();
    const interrupted = assert.rejects(tools.get("sleep")(), /ended during the call/);
    Deno.kill(pid, "SIGKILL");
    await interrupted;
    assert.notEqual(await tools.get("runner")(), pid);
  });

  await step("it follows changes, across a restart and a move to a larger segment", async () => {
    const segment = () => Deno.readTextFileSync(join(box.home, "run", "segment"));
    events.length = 0;
    await box.ok("restart");
    const path = box.save("tool_new.ts", toolFile("fresh"));
    assert.equal(await (await until("it is registered", () => tools.get("fresh")))(), "fresh");
    const before = segment();
    box.save("tool_new.ts", toolFile("fresh").replace("The fresh tool.", "x".repeat(400_000)));
    await until("it is registered again", () => tools.get("fresh").description.length === 400_000);
    await until("the list has moved", () => segment() !== before);
    Deno.removeSync(path);
    await until("it is unregistered", () => !tools.has("fresh"));
    assert.deepEqual([...new Set(events)], ["+fresh", "-fresh"]);
  });

  await step("allowedTools and the agent's settings both narrow the list", async () => {
    box.configure({ agents: { mine: { disabled_tools: ["sleep"] } } });
    assert.deepEqual((await discover(["s*"], { agent: "mine" })).events, ["+same"]);
  });

  await step("a shared server is not offered to the agent that has it itself", async () => {
    saveClaudeServers(box, { mock: new MockServer(box, "mock").entry() });
    await box.ok("share", "servers", "mock");
    assert.deepEqual((await discover(["mock_echo", "same"], { agent: "claude-code" })).events, ["+same"]);
    assert.equal(await (await until("others have it", () => tools.get("mock_echo")))({ count: 1 }), `{"count":1}`);
    await box.ok("unshare", "servers", "mock");
  });

  await step("stopping ends the runner", async () => {
    const pid = await tools.get("runner")();
    await stop();
    assert.ok(!isAlive(pid));
    await assert.rejects(tools.get("same")(), /has been stopped/);
  });

  await step("the list comes from shared memory, else from the snapshot", async () => {
    const bare = join(box.root, "bare");
    box.save(join(bare, "run", "segment"), Deno.readFileSync(join(box.home, "run", "segment")));
    assert.equal(readList(bare).tools.length, 4);
    await box.ok("stop");
    assert.equal(readList(bare), undefined);
    const alone = await discover(null, { command: [join(box.root, "missing")] });
    await assert.rejects(alone.tools.get("same")(), /Cannot start/);
  });
});

sandboxTest("a daemon records its program before it makes itself known", async (box) => {
  box.spawn(["start", "--foreground"]);
  await until("the daemon gives out its PID", () => box.daemonPid());
  const { version, command } = JSON.parse(Deno.readTextFileSync(join(box.home, "cache", "program.json")));
  assert.equal(version, 1);
  assert.equal(Deno.realPathSync(command[0]), Deno.realPathSync(program().command));
  await box.ok("stop");
});

sandboxTest("a recorded program is run only if nobody else could have named it", async (box) => {
  const ran = join(box.root, "ran");
  const command = ["/bin/sh", "-c", `: > '${ran}'`];
  const record = box.save(join(box.home, "cache", "program.json"), JSON.stringify({ version: 1, command }));
  // In a process with no PATH, so that no installed mcp-discovery is tried next.
  for (const [mode, isRun] of [[0o666, false], [0o600, true]]) {
    Deno.chmodSync(record, mode);
    const script = `import { autoDiscoverTools } from ${JSON.stringify(SDK)};
      await (await autoDiscoverTools({ registerTool() {}, unregisterTool() {} })).stop();`;
    const options = {
      args: ["eval", "--cached-only", script],
      cwd: REPO,
      clearEnv: true,
      env: { ...box.env, PATH: "" },
    };
    const { success, stderr } = await new Deno.Command(Deno.execPath(), options).output();
    assert.ok(success, new TextDecoder().decode(stderr));
    assert.equal(existsSync(ran), isRun);
  }
});
