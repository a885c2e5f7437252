import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { sandboxTest } from "../support/sandbox.ts";
import { report, rounds, sample } from "../support/stress.ts";
import { LANGUAGES } from "./support/languages.ts";

const WAYS_TO_SAVE = {
  "in place": (path, text) => Deno.writeTextFileSync(path, text),
  "by a rename": (path, text) => (Deno.writeTextFileSync(`${path}~`, text), Deno.renameSync(`${path}~`, path)),
  "after deleting": (path, text) => (Deno.removeSync(path), Deno.writeTextFileSync(path, text)),
  "keeping the old time": (path, text) => (Deno.writeTextFileSync(path, text), Deno.utimeSync(path, 1e9, 1e9)),
};

const SAVE = fc.record({
  way: fc.constantFrom(...Object.keys(WAYS_TO_SAVE)),
  change: fc.constantFrom("body", "body", "helper", "id"),
  // An editor that formats on save writes twice.
  isTwice: fc.boolean(),
});

for (const language of LANGUAGES) {
  sandboxTest(`${language.name}: a call that follows a save runs the new code`, async (box) => {
    // Every value has five digits, so no save changes a file's size.
    const state = { body: 10_000, helper: 10_000, id: 10_000 };
    const textOf = (change) =>
      change === "helper"
        ? language.helper(state.helper)
        : language.tool(`t${state.id}`, `return [${state.body}, part]`, { preamble: language.importHelper });
    const nameOf = (change) => `${change === "helper" ? "helper" : "tool_value"}.${language.ending}`;
    for (const change of ["helper", "body"]) box.save(nameOf(change), textOf(change));
    const client = await box.connect();

    const saves = await sample(SAVE, rounds(8, 1000));
    for (const [round, { way, change, isTwice }] of saves.entries()) {
      for (let times = isTwice ? 2 : 1; times > 0; times--) {
        state[change]++;
        WAYS_TO_SAVE[way](join(box.tools, nameOf(change)), textOf(change));
      }
      const result = JSON.parse(await client.text(`t${state.id}`));
      assert.deepEqual(result, [state.body, state.helper], `Round ${round} saved the ${change} ${way}`);
    }
    report({ saves: saves.length });
  });
}
