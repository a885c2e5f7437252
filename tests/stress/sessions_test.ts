// No session can stall another, or use the hub to leave its sandbox.
import assert from "node:assert/strict";
import { join } from "node:path";
import { TestClient } from "../support/client.ts";
import { program } from "../support/program.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { remove, until } from "../support/wait.ts";
import { hubsOf } from "./support/observe.ts";
import { rawSession } from "./support/raw_session.ts";

const BACKTRACKING = `import { mcpTool } from "mcp_sdk";
const input = { type: "object", properties: { text: { type: "string", pattern: "^(a+)+$" } } };
export const strict = mcpTool({ description: "Strict.", input }, ({ text }) => text);`;

sandboxTest("one session's trouble does not hold up another", async (box, t) => {
  box.save("tool_quick.ts", toolFile("quick"));
  box.save("tool_large.ts", toolFile("large", `return "x".repeat(3e6);`));
  box.save("tool_huge.ts", toolFile("huge", `return "x".repeat(200e6);`));
  box.save("tool_strict.ts", BACKTRACKING);
  await box.ok("check");
  const [bystander, troubled] = [await box.connect(), await box.connect()];
  await bystander.text("quick");

  await t.step("a pattern that backtracks", async () => {
    let isOver = false;
    const slow = troubled.error("strict", { text: `${"a".repeat(60)}!` }).finally(() => isOver = true);
    await troubled.list();
    for (let round = 0; round < 5; round++) await bystander.text("quick");
    assert.ok(!isOver, "The bystander waited for the check");
    assert.match(await slow, /took more than 2 s/);
    assert.equal(await troubled.text("strict", { text: "aaa" }), "aaa");
    assert.match(await troubled.error("strict", { text: "b" }), /Input validation failed/);
  });

  await t.step("a client that stops reading", async () => {
    const deaf = await rawSession(box);
    Deno.kill(deaf.pid, "SIGSTOP");
    for (let call = 0; call < 8; call++) await deaf.begin("large");
    Deno.kill(deaf.pid, "SIGCONT");
    await until("its calls have run", () => box.log("calls.log").match(/"large"/g)?.length === 8);
    assert.equal(await bystander.text("quick"), "quick");
    assert.match(await deaf.call("quick"), /"quick"/);
  });

  await t.step("a result of 200 MB", async () => {
    const huge = troubled.error("huge");
    assert.equal(await bystander.text("quick"), "quick");
    assert.match(await huge, /over the limit of 4 MiB/);
  });
  assert.equal(hubsOf(box).length, 1);
});

/** Runs its arguments under a Landlock that forbids only the making of block devices. */
const LANDLOCK = `import ctypes, os, sys
libc = ctypes.CDLL(None)
rules = libc.syscall(444, ctypes.byref(ctypes.c_uint64(1 << 11)), 8, 0)
assert rules >= 0 and libc.prctl(38, 1, 0, 0, 0) == 0 and libc.syscall(446, rules, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])`;

const CONFINEMENTS = {
  "another mount namespace": ["unshare", "--map-root-user", "--mount"],
  "another network namespace": ["unshare", "--map-root-user", "--net"],
  "Landlock": ["python3", "-c", LANDLOCK],
};

sandboxTest("a serve that is confined as the hub is not runs its session itself", async (box, t) => {
  box.save("tool_parent.ts", toolFile("parent", "return Deno.ppid;"));
  await box.ok("check");
  const connectWithin = async ([command, ...wrapper]) => {
    const serve = program("serve");
    const launch = { command, args: [...wrapper, serve.command, ...serve.args], cwd: box.project, env: box.env };
    const client = await TestClient.connect("legacy", launch);
    box.defer(() => client.close());
    return client;
  };
  const isStandalone = async (client) => Number(await client.text("parent")) === client.pid;

  await t.step("and a hub that was started inside takes nobody from outside", async () => {
    const inside = await connectWithin(CONFINEMENTS.Landlock);
    assert.ok(!await isStandalone(inside) && await isStandalone(await box.connect()));
    await inside.close();
    await box.ok("stop");
    await until("it has ended", () => hubsOf(box).length === 0);
  });
  assert.ok(!await isStandalone(await box.connect()));
  for (const [name, wrapper] of Object.entries(CONFINEMENTS)) {
    await t.step(name, async () => assert.ok(await isStandalone(await connectWithin(wrapper))));
  }
});

sandboxTest("deleting run/ costs an open session nothing, and the next one gets a hub", async (box) => {
  box.save("tool_count.ts", toolFile("count", "return [++count, Deno.ppid];", "let count = 0;"));
  const open = await box.connect();
  const [, hub] = JSON.parse(await open.text("count"));
  await remove(join(box.home, "run"));
  const later = await box.connect();
  assert.ok(hubsOf(box).includes(JSON.parse(await later.text("count"))[1]));
  assert.deepEqual(JSON.parse(await open.text("count")), [2, hub]);
  await open.close();
  await until("the first hub has ended with its session", () => !hubsOf(box).includes(hub));
});
