// A call that waits its turn is not running.
import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";
import { PYTHON, TYPESCRIPT } from "./support/languages.ts";
import { sleep } from "./support/observe.ts";

/** Each notes its argument in the journal, and then blocks its host until the gate exists and a second has passed. */
const BLOCKING = {
  ts: (journal, gate) => `
    const nap = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    const isOpen = () => { try { return Deno.statSync(${gate}); } catch { return false; } };
    /**
     * @timeout 3
     * @mcpTool
     */
    export function block(name: string) {
      Deno.writeTextFileSync(${journal}, name, { append: true });
      while (!isOpen()) nap(10);
      nap(1000);
      return name;
    }`,
  py: (journal, gate) =>
    `import os, time\nfrom mcp_sdk import mcp_tool\n@mcp_tool(timeout=3)\nasync def block(name: str):
    with open(${journal}, "a") as file: file.write(name)
    while not os.path.exists(${gate}): time.sleep(0.01)
    time.sleep(1)
    return name\n`,
};

for (const { name, ending } of [TYPESCRIPT, PYTHON]) {
  sandboxTest(`${name}: calls behind one that blocks are not timed, and a cancelled one never starts`, async (box) => {
    const [journal, gate] = ["journal", "gate"].map((file) => join(box.root, file));
    box.save(`tool_block.${ending}`, BLOCKING[ending](JSON.stringify(journal), JSON.stringify(gate)));
    await box.ok("check");
    const client = await box.connect();
    const first = client.text("block", { name: "a" });
    await until("the first runs", () => Deno.readTextFileSync(journal) === "a");
    const cancellation = new AbortController();
    const cancelled = assert.rejects(client.call("block", { name: "X" }, { signal: cancellation.signal }));
    const rest = [..."bcde"].map((name) => client.text("block", { name }));
    await client.list();
    cancellation.abort();
    await client.list();
    box.save(gate, "");
    const answers = await Promise.all([first, ...rest].map((call) => call.catch(String)));
    await cancelled;
    assert.deepEqual({ answers, started: Deno.readTextFileSync(journal) }, { answers: [..."abcde"], started: "abcde" });
  });
}

sandboxTest("a result that arrived while the session was paused wins over the time limit", async (box) => {
  const [started, gate] = ["started", "gate"].map((file) => join(box.root, file));
  const body = `Deno.writeTextFileSync(${JSON.stringify(started)}, String(Deno.ppid)); ${TYPESCRIPT.awaitFile(gate)}
    return "x".repeat(1e6);`;
  box.save("tool_a.ts", TYPESCRIPT.tool("a", body, { timeout: 2 }));
  await box.ok("check");
  const call = (await box.connect()).text("a");
  const parent = await until("it runs", () => Number(Deno.readTextFileSync(started)));
  Deno.kill(parent, "SIGSTOP");
  try {
    box.save(gate, "");
    await sleep(3000);
  } finally {
    Deno.kill(parent, "SIGCONT");
  }
  assert.equal((await call).length, 1e6);
});

sandboxTest("files that are called at once load a few at a time", async (box) => {
  const journal = JSON.stringify(join(box.root, "journal"));
  const note = (mark) =>
    `if (Deno.cwd().endsWith("project")) Deno.writeTextFileSync(${journal}, "${mark}", { append: true });`;
  const loading = `${note("(")} if (Deno.cwd().endsWith("project")) await new Promise((r) => setTimeout(r, 400)); ${
    note(")")
  }`;
  const most = Math.max(2, navigator.hardwareConcurrency);
  const ids = Array.from({ length: most + 4 }, (_, index) => `t${index}`);
  for (const id of ids) box.save(`tool_${id}.ts`, toolFile(id, undefined, loading));
  await box.ok("check");
  const client = await box.connect();
  assert.deepEqual(await Promise.all(ids.map((id) => client.text(id))), ids);
  let open = 0;
  const depths = [...Deno.readTextFileSync(JSON.parse(journal))].map((mark) => open += mark === "(" ? 1 : -1);
  assert.ok(depths.length === 2 * ids.length && Math.max(...depths) <= most, String(depths));
});
