import assert from "node:assert/strict";
import { EMPTY_CATALOG } from "../../src/catalog/types.ts";
import { checkDuplicates } from "../../src/manage/doctor/tools.ts";
import { assemble } from "../../src/daemon/assemble.ts";
import { Home } from "../../src/home/home.ts";

Deno.test("doctor tells a duplicate id from a tool for which the list has no room", () => {
  const sources = [..."aabcdefghij"].map((id, index) => {
    const file = `/tools/tool_${index}.ts`;
    const tool = { id, name: id, description: "x".repeat(1_000_000), inputSchema: "{}", source: file };
    return { source: { id: file, runtime: "deno", files: [], problems: [] }, tools: [tool] };
  });
  const rest = { leaving: new Set(), previous: EMPTY_CATALOG, toolsDirs: [], problems: [] };
  const catalog = assemble({ sources, isDisabled: () => false, ...rest });
  assert.equal(catalog.shadowedTools.length, 3);

  const verdicts = checkDuplicates({ home: new Home("/home"), daemon: { catalog: () => catalog } });
  assert.deepEqual(verdicts.map(({ detail }) => detail.split("\n")[0]), [
    '"a" in /tools/tool_1.ts is hidden by /tools/tool_0.ts',
  ]);
});
