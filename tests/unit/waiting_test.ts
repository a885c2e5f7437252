import assert from "node:assert/strict";
import process from "node:process";
import { sleep, within } from "../../src/base/waiting.ts";

Deno.test("a wait whose time has passed ends, and prints no warning", async () => {
  const warnings = [];
  process.on("warning", ({ name }) => warnings.push(name));
  assert.equal(await within(-7000, new Promise(() => {})), undefined);
  await sleep(0);
  assert.deepEqual(warnings, []);
});
