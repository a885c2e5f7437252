import assert from "node:assert/strict";
import { didYouMean } from "../../src/base/nearest.ts";

Deno.test("a short name is suggested for one slip, and not for another word", () => {
  const names = ["git", "time", "read", "say_hello"];
  const cases = { gti: "git", tme: "time", raed: "read", "Say-Helo": "say_hello", tie: "time" };
  for (const [typed, meant] of Object.entries(cases)) {
    assert.equal(didYouMean(typed, names), ` Did you mean "${meant}"?`);
  }
  for (const typed of ["gcp", "file", "db", "road2x"]) assert.equal(didYouMean(typed, names), "", typed);
});
