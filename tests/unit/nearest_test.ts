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

Deno.test("whole words of a longer name suggest it, unless they fit many", () => {
  const ids = [
    "memory_read_graph",
    "read_grape",
    "web_browser_click",
    "browser_close",
    "a_get",
    "b_get",
    "c_get",
    "d_get",
  ];
  assert.equal(didYouMean("browser_click", ids), ` Did you mean "web_browser_click"?`);
  assert.equal(didYouMean("read_graph", ids), ` Did you mean "read_grape"?`);
  assert.equal(didYouMean("Browser", ids), ` Did you mean "web_browser_click" or "browser_close"?`);
  for (const typed of ["mem", "get_", ""]) assert.doesNotMatch(didYouMean(typed, ids), /memory| or /, typed);
  assert.doesNotMatch(didYouMean("get", ids), / or /);
});
