import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { sandboxTest } from "../support/sandbox.ts";
import { IS_FULL_RUN, report, rounds, sample } from "../support/stress.ts";
import { until } from "../support/wait.ts";
import { LANGUAGES, PYTHON, TYPESCRIPT } from "./support/languages.ts";
import { descendantsOf, isGone } from "./support/observe.ts";

const linger = "await new Promise((r) => setTimeout(r, 60_000));";
const shell = (script) => `await new Deno.Command("sh", { args: ["-c", "${script}"] }).output(); ${linger}`;

/** What a tool does, and the error that its caller gets. One with no error must succeed. */
const FAULTS = new Map([[TYPESCRIPT, {
  spins: [TYPESCRIPT.spin, /timed out after 0.5 s/],
  exits: ["Deno.exit(3);", /tool_exits.ts exited with code 3/],
  crashes: ["Deno.UnsafePointerView.getCString(Deno.UnsafePointer.create(8n));", /was ended by SIGSEGV/],
  kills_its_group: [`Deno.kill(0, "SIGKILL");`, /was ended by SIGKILL/],
  exhausts_memory: ["for (const all = [];;) all.push(new Array(1e6).fill(0.5));", /ran out of memory/],
  overflows_its_stack: ["const f = () => 1 + f(); f();", /Maximum call stack/],
  rejects_a_stray_promise: [`Promise.reject(new Error("stray")); ${linger}`, /nothing caught or awaited: Error: stray/],
  throws_from_a_timer: [`setTimeout(() => { throw new Error("late") }); ${linger}`, /nothing caught.*late/],
  throws_20_mb: [`throw Object.assign(new Error(), { name: "x".repeat(20e6) });`, /^x{19999}…$/],
  garbles_its_channel: [shell("echo text >&3"), /writing to descriptor 3/],
  sends_null: [shell("echo null >&3"), /writing to descriptor 3/],
  floods_its_output: [`for (let i = 0; i < 500; i++) console.log("x".repeat(100_000));`],
  floods_progress: [`for (let i = 0; i < 5000; i++) context.progress(i, 1, "x".repeat(i ? 1 : 11e6));`],
}], [PYTHON, {
  spins: [PYTHON.spin, /timed out after 0.5 s/],
  exits: ["os._exit(3)", /tool_exits.py exited with code 3/],
  crashes: ["import ctypes; ctypes.string_at(8)", /was ended by SIGSEGV/],
  exhausts_memory: [
    "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))\nreturn len(bytearray(2**29))",
    /MemoryError/,
  ],
  overflows_its_stack: ["def f(): f()\nf()", /RecursionError/],
  throws_20_mb: [`raise Exception("x" * 20_000_000)`, /xxx/],
  floods_its_output: [`for i in range(500): print("x" * 100_000)`],
  floods_progress: [`for i in range(5000): context.progress(i, 1, "x" * (1 if i else 11_000_000))`],
}]]);

const pidIn = (path) => until(`${path} is written`, () => Number(Deno.readTextFileSync(path)));

for (const language of LANGUAGES) {
  const { name, ending, tool, announce, awaitFile } = language;

  for (const [where, args] of [["through the hub", []], ["standalone", ["--standalone"]]]) {
    sandboxTest(`${name}, ${where}: a tool's fault fails only calls to its own file`, async (box, t) => {
      const [started, release] = ["started", "release"].map((file) => join(box.root, file));
      const faults = FAULTS.get(language);
      // Filling the real heap takes gigabytes, which the full run spends.
      if (!IS_FULL_RUN) box.save(join(box.home, ".env"), "DENO_V8_FLAGS=--max-old-space-size=100\n");
      for (const [id, [body]] of Object.entries(faults)) {
        box.save(`tool_${id}.${ending}`, tool(id, body, { timeout: id === "spins" ? 0.5 : 600 }));
      }
      const bystander = (word) =>
        tool("bystander", `${announce(started)}\n${awaitFile(release)}\nreturn "${word}"`, { timeout: 6000 });
      box.save(`tool_bystander.${ending}`, bystander("old"));
      await box.ok("start");
      const client = await box.connect({ args });
      const inFlight = client.call("bystander", {}, { timeout: 6e6 });
      await pidIn(started);
      const daemon = box.daemonPid();

      const ids = Object.keys(faults);
      const orders = await sample(fc.shuffledSubarray(ids, { minLength: ids.length }), rounds(1, 3));
      for (const id of orders.flat()) {
        await t.step(id.replaceAll("_", " "), async () => {
          const { isError, content } = await client.call(id, {}, { timeout: 6e5, onprogress() {} });
          if (faults[id][1]) assert.match(content[0].text, faults[id][1]);
          assert.equal(Boolean(isError), Boolean(faults[id][1]));
        });
      }

      await t.step("the call in flight completes, though its own file was edited too", async () => {
        box.save(`tool_bystander.${ending}`, tool("bystander", `return "new"`));
        assert.equal(await client.text("bystander"), "new");
        box.save(release, "");
        assert.equal((await inFlight).content[0].text, "old");
        assert.equal(box.daemonPid(), daemon);
        assert.ok(box.log().length < 2e6 * orders.length, "The flood reached the log");
      });
      report({ faults: orders.flat().length });
    });
  }

  sandboxTest(`${name}: cancelling stops the work, and progress puts off the time limit`, async (box, t) => {
    const started = join(box.root, "started");
    const stuck = `${language.launch("sleep", "1000")}\n${announce(started)}\n${language.block}`;
    const other = language === PYTHON
      ? `@mcp_tool\ndef quick(): return "quick"`
      : `/** @mcpTool */ export function quick() { return "quick"; }`;
    box.save(`tool_stuck.${ending}`, `${tool("stuck", stuck)}\n${other}`);
    const steady = language === PYTHON
      ? "for i in range(25): time.sleep(0.1); context.progress(i)"
      : "for (let i = 0; i < 25; i++) context.progress(await new Promise((r) => setTimeout(r, 100, i)));";
    box.save(`tool_steady.${ending}`, tool("steady", steady, { timeout: 2 }));
    const client = await box.connect();
    const reporting = client.text("steady");

    await t.step("a call that ignores its cancellation is killed, and the next is not stuck behind it", async () => {
      const cancellation = new AbortController();
      const call = client.call("stuck", {}, { signal: cancellation.signal });
      const host = await pidIn(started);
      const processes = [host, ...descendantsOf(host)];
      assert.equal(processes.length, 2);
      cancellation.abort();
      await assert.rejects(call);
      assert.equal(await client.text("quick"), "quick");
      await until("the work has stopped", () => processes.every(isGone));
    });
    await t.step("a call that reports progress outlasts its limit", () => reporting);
  });
}

sandboxTest("a fault outside any call is logged, and the next call gets a new host", async (box) => {
  const trigger = join(box.root, "trigger");
  const later = `(async () => { ${TYPESCRIPT.awaitFile(trigger)} throw new Error("unheard"); })();`;
  box.save("tool_a.ts", TYPESCRIPT.tool("a", `${later} return Deno.pid;`));
  const client = await box.connect();
  const first = await client.text("a");
  box.save(trigger, "");
  await until("it is logged", () => /tool_a.ts left an error that nothing caught.*unheard/.test(box.log()));
  Deno.removeSync(trigger);
  assert.notEqual(await client.text("a"), first);
});

sandboxTest(
  "a host that is killed fails the call that it was running, and one that was waiting moves on",
  async (box) => {
    const started = join(box.root, "started");
    const other = `/** @mcpTool */ export function b() { return "b"; }`;
    box.save("tool_a.ts", TYPESCRIPT.tool("a", TYPESCRIPT.announce(started) + TYPESCRIPT.block) + other);
    const client = await box.connect();
    const first = client.error("a");
    const host = await pidIn(started);
    assert.equal(Deno.readTextFileSync(`/proc/${host}/oom_score_adj`), "800\n");
    const second = client.text("b");
    await client.list();
    Deno.kill(host, "SIGKILL");
    assert.match(await first, /was ended by SIGKILL/);
    assert.equal(await second, "b");
  },
);

if (IS_FULL_RUN) {
  sandboxTest("a call times out after 60 s unless its tool says otherwise", async (box) => {
    box.save("tool_a.ts", TYPESCRIPT.tool("a", TYPESCRIPT.block));
    assert.match((await box.run("call", "a")).stderr, /timed out after 60 s/);
  });
}
