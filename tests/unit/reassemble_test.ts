import assert from "node:assert/strict";
import * as fc from "fast-check";
import { EMPTY_CATALOG } from "../../src/catalog/types.ts";
import { assemble } from "../../src/daemon/assemble.ts";
import { reassemble } from "../../src/daemon/reassemble.ts";

const shapes = fc.record({
  ids: fc.subarray([..."abcdefgh"], { maxLength: 1 }),
  hasProblem: fc.boolean(),
  description: fc.string(),
});

function described(name, { ids, hasProblem, description }) {
  const id = `/tools/tool_${name}.ts`;
  const problems = hasProblem ? [{ file: id, message: "Wrong.", hint: "Fix it." }] : [];
  return {
    source: { id, runtime: "deno", files: [{ path: id, hash: description }], problems },
    tools: ids.map((tool) => ({ id: tool, name: tool, description, inputSchema: "{}", source: id })),
  };
}

Deno.test("where a save can be patched into the list, the result is what assembling gives", () => {
  const rest = { leaving: new Set(), isDisabled: (id) => id < "c", toolsDirs: [], problems: [] };
  let patches = 0;
  const saves = fc.record({ at: fc.nat(2), change: fc.oneof(shapes, fc.record({ description: fc.string() })) });
  fc.assert(
    fc.property(fc.array(shapes, { minLength: 3, maxLength: 3 }), saves, (files, { at, change }) => {
      const before = files.map((shape, index) => described(index, shape));
      const after = before.with(at, described(at, { ...files[at], ...change }));
      const list = assemble({ ...rest, sources: before, previous: EMPTY_CATALOG });
      const patched = reassemble(list, before, after);
      if (!patched) return;
      patches++;
      assert.deepEqual(patched, assemble({ ...rest, sources: after, previous: list }));
    }),
    { numRuns: 300 },
  );
  assert.ok(patches > 30);
});
