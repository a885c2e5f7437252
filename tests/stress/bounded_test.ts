import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { namesIn, statOf } from "../../src/base/files.ts";
import { LIMITS } from "../../src/base/limits.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { report, rounds, sample } from "../support/stress.ts";
import { until } from "../support/wait.ts";
import { LANGUAGES } from "./support/languages.ts";
import { bytesIn, descendantsOf, descriptorsOf, privateMegabytes, publishedIn, segmentsOf } from "./support/observe.ts";

const MIB = 2 ** 20;
const PARTS = 10;
/** A heap grows and shrinks by this much between collections. */
const SLACK = { megabytes: 40, descriptors: 12, processes: 6 };

const usageOf = (pid) => ({
  megabytes: privateMegabytes(pid),
  descriptors: descriptorsOf(pid),
  processes: descendantsOf(pid).length,
});

/** Does the work in parts, and requires that the last parts need no more than the first did, once warmed up. */
async function expectBounded(box, pids, total, work) {
  const samples = [];
  for (let done = 0; done < total;) {
    for (const end = done + total / PARTS; done < end; done++) await work(done);
    samples.push(Object.fromEntries(Object.entries(pids).map(([role, pid]) => [role, usageOf(pid)])));
  }
  const [cache, logs] = ["cache", "logs"].map((name) => bytesIn(join(box.home, name)) / MIB);
  report({ total, cacheMiB: cache.toFixed(1), logsMiB: logs.toFixed(1) });
  for (const role of Object.keys(pids)) {
    for (const [measure, slack] of Object.entries(SLACK)) {
      const series = samples.map((usage) => usage[role][measure]);
      report({ role, [measure]: series });
      assert.ok(
        Math.min(...series.slice(-3)) <= Math.max(...series.slice(0, 3)) + slack,
        `${role} ${measure} ${series}`,
      );
    }
  }
  assert.ok(cache < 32, `The cache holds ${cache} MiB`);
  assert.ok(logs < 4 * LIMITS.logBytes / MIB + 1, `The logs hold ${logs} MiB`);
  assert.equal(segmentsOf(box).length, 1);
  await until("run/ holds only its own four files", () => namesIn(join(box.home, "run")).length <= 4);
}

sandboxTest("reloads leave memory, descriptors, logs and cache bounded", async (box) => {
  const total = rounds(30, 10_000);
  const kinds = await sample(fc.nat(99), total);
  const client = await box.connect();
  // Idle hosts are kept, so a pool that filled during the samples would look like a leak.
  for (let i = 0; i < LIMITS.idleHosts; i++) {
    box.save(`tool_idle${i}.ts`, toolFile(`idle${i}`));
    await client.text(`idle${i}`);
  }
  const name = (round) => `tool_${round - round % 20}.ts`;

  await expectBounded(box, { daemon: box.daemonPid(), serve: client.pid }, total, async (round) => {
    if (round > 0 && name(round) !== name(round - 1)) Deno.removeSync(join(box.tools, name(round - 1)));
    const isBroken = kinds[round] < 3;
    const path = box.save(name(round), isBroken ? `const broken${round} = (` : toolFile(`t${round}`));
    await until("it is reloaded", () => {
      const { tools, problems } = publishedIn(box.home);
      return isBroken ? problems.some(({ file }) => file === path) : tools.some(({ id }) => id === `t${round}`);
    });
    // Each of these replaces a host too.
    if (kinds[round] >= 95) assert.equal(await client.text(`t${round}`), `t${round}`);
  });
});

for (const { name, ending, tool } of LANGUAGES) {
  sandboxTest(`${name}: calls leave memory, descriptors, logs and cache bounded`, async (box) => {
    const code = ending === "ts"
      ? { pid: "return Deno.pid;", fail: `throw new Error("no");`, print: `console.log("x".repeat(500));` }
      : { pid: "return os.getpid()", fail: `raise ValueError("no")`, print: `print("x" * 500)` };
    const bodies = { plain: code.pid, failing: code.fail, chatty: `context.progress(1)\n${code.print}` };
    for (const [id, body] of Object.entries(bodies)) box.save(`tool_${id}.${ending}`, tool(id, body));
    const client = await box.connect();
    const hosts = () => client.text("plain").then(Number);
    const host = await hosts();
    const calls = {
      plain: hosts,
      failing: () => client.error("failing"),
      invalid: () => client.error("plain", { unknown: 1 }),
      chatty: () => client.call("chatty", {}, { onprogress() {} }),
    };
    for (const call of Object.values(calls)) await call();

    const total = rounds(200, 100_000);
    const kinds = await sample(fc.constantFrom("plain", "plain", ...Object.keys(calls)), total);
    await expectBounded(box, { daemon: box.daemonPid(), serve: client.pid, host }, total, (i) => calls[kinds[i]]());
    assert.equal(await hosts(), host);
  });
}

sandboxTest("only a few idle hosts are kept", async (box) => {
  const ids = Array.from({ length: LIMITS.idleHosts + 2 }, (_, i) => `t${i}`);
  for (const id of ids) box.save(`tool_${id}.js`, toolFile(id, "return Deno.pid;").replace("context: ToolContext", ""));
  const client = await box.connect();
  const pids = [];
  for (const id of ids) pids.push(Number(await client.text(id)));
  const alive = () => pids.filter((pid) => descendantsOf(client.pid).includes(pid));
  await until("the oldest have gone", () => String(alive()) === String(pids.slice(2)));
});

sandboxTest("old builds and compiled code past its limit are discarded, and downloads are kept", async (box) => {
  const [compiled, download] = ["gen/old.js", "npm/package.js"].map((path) => join(box.home, "cache", "deno", path));
  box.save(compiled, new Uint8Array(LIMITS.compiledCodeBytes + 1));
  box.save(download, "");
  const oldBuild = join(box.home, "cache", "python-0123456789abcdef");
  box.save(join(oldBuild, "main.py"), "");
  Deno.utimeSync(oldBuild, 1e9, 1e9);
  await box.ok("start");
  await until("they are gone", () => !statOf(compiled) && !statOf(oldBuild));
  assert.ok(statOf(download));
});
