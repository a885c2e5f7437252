import assert from "node:assert/strict";
import { sandboxTest } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";
import { goTo, installAgents, openPage, shows } from "./support.ts";

sandboxTest("of 2,000 tools, only those in sight are drawn, and all are searched", async (sandbox) => {
  installAgents(sandbox);
  for (let file = 0; file < 20; file++) {
    const numbers = Array.from({ length: 100 }, (_, index) => 1000 + 100 * file + index);
    sandbox.save(
      `tool_${file}.ts`,
      numbers.map((n) => `/** Finds order ${n}. @mcpTool */\nexport function find${n}(id: string) { return id; }\n`)
        .join(""),
    );
  }
  await sandbox.ok("connect", "claude-code", "codex", "cursor");
  await sandbox.ok("list-tools", "none*");
  const { page } = await openPage(sandbox);
  const [main, rows] = [page.getByRole("main"), page.locator(".matrix tbody tr")];
  await shows(main, /2,000 tools for 3 connected agents[^]*A long list is sent with every request/);

  await goTo(page, "Tools");
  await shows(main, "2,000 tools");
  const drawn = await rows.count();
  assert.ok(drawn <= 100, `${drawn} rows`);
  await rows.last().scrollIntoViewIfNeeded();
  await until("scrolling draws more", async () => await rows.count() > drawn);
  await page.getByRole("searchbox").pressSequentially("order 2999");
  await shows(main, /find2999[^]*1 of 2,000 tools/);
  assert.deepEqual(page.faults, []);
});
