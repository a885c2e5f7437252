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
  await shows(main, /2,000 tools for 12 connected agents[^]*A long list is sent with every request/);

  await goTo(page, "Tools");
  await shows(main, "2,000 tools");
  const drawn = await rows.count();
  assert.ok(drawn <= 100, `${drawn} rows`);
  await rows.last().scrollIntoViewIfNeeded();
  await until("scrolling draws more", async () => await rows.count() > drawn);
  await page.getByRole("searchbox").pressSequentially("order 2999");
  await shows(main, /find2999[^]*1 of 2,000 tools/);
  assert.deepEqual(page.faults, []);

  // For docs/page.md. A busy machine would fail any bound.
  const samples = [];
  for (let round = 0; round < 5; round++) samples.push(await timeLoadAndSearch(page, `${ui.origin}/#/tools`));
  const [load, search] = [0, 1].map((part) => Math.round(samples.map((each) => each[part]).sort((a, b) => a - b)[2]));
  console.log(`Drawn after ${load} ms, and filtered in ${search} ms, at a load of ${Deno.loadavg()[0].toFixed(1)}.`);
});

async function timeLoadAndSearch(page, address) {
  await page.goto("about:blank");
  await page.goto(address, { waitUntil: "commit" });
  return page.evaluate(async () => {
    const pause = (ms) => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, ms)));
    while (!document.querySelector(".matrix tbody tr")) await pause();
    await pause();
    const drawn = performance.now();
    await pause(500);
    const [box, typed] = [document.querySelector("[type=search]"), performance.now()];
    box.value = "find2";
    box.dispatchEvent(new Event("input"));
    await pause();
    return [drawn, performance.now() - typed];
  });
}
