import assert from "node:assert/strict";
import { AGENTS } from "../../src/agents/registry.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";
import { goTo, openPage, shows } from "./support.ts";

sandboxTest("of 2,000 tools, only those in sight are drawn, and all are searched", async (sandbox) => {
  for (let file = 0; file < 20; file++) {
    const numbers = Array.from({ length: 100 }, (_, index) => 1000 + 100 * file + index);
    sandbox.save(
      `tool_${file}.ts`,
      numbers.map((n) => `/** Finds order ${n}. @mcpTool */\nexport function find${n}(id: string) { return id; }\n`)
        .join(""),
    );
  }
  await sandbox.ok("connect", ...AGENTS.map(({ name }) => name));
  await sandbox.ok("list-tools", "none*");
  const { page, ui } = await openPage(sandbox);
  const [main, rows] = [page.getByRole("main"), page.locator(".matrix tbody tr")];
  await shows(main, /2,000 tools for \d+ connected agents[^]*A long list is sent with every request/);

  await goTo(page, "Tools");
  await shows(main, "2,000 tools");
  const drawn = await rows.count();
  assert.ok(drawn <= 100, `${drawn} rows`);
  await rows.last().scrollIntoViewIfNeeded();
  await until("scrolling draws more", async () => await rows.count() > drawn);
  await page.getByRole("searchbox").pressSequentially("order 2999");
  await shows(main, /find2999[^]*1 of 2,000 tools/);
  assert.deepEqual(page.faults, []);

  // For docs/performance.md. A busy machine would fail any bound, and stretches all but the processor's time.
  const samples = [];
  for (let round = 0; round < 3; round++) samples.push(await timeLoadAndSearch(page, `${ui.origin}/#/tools`));
  for (const name of Object.keys(samples[0])) {
    console.log(`${name}: ${Math.round(samples.map((sample) => sample[name]).sort((a, b) => a - b)[1])} ms`);
  }
  console.log(`The machine's load: ${Deno.loadavg()[0].toFixed(1)}`);
});

async function timeLoadAndSearch(page, address) {
  const frame = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))";
  await page.goto("about:blank");
  await page.goto(address, { waitUntil: "commit" });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const processorMs = async () =>
    1000 * (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ProcessTime").value;
  const drawn = await page.evaluate(`(async () => {
    while (!document.querySelector(".matrix tbody tr")) await ${frame};
    return await ${frame}, performance.now();
  })()`);
  const loading = await processorMs();
  await page.waitForTimeout(1000);
  const before = await processorMs();
  const filtered = await page.evaluate(`(async () => {
    const [box, typed] = [document.querySelector("[type=search]"), performance.now()];
    box.value = "find2";
    box.dispatchEvent(new Event("input"));
    return await ${frame}, performance.now() - typed;
  })()`);
  const filtering = await processorMs() - before;
  return {
    "Drawn after": drawn,
    "Drawn, in processor time": loading,
    "Filtered in": filtered,
    "Filtered, in processor time": filtering,
  };
}
