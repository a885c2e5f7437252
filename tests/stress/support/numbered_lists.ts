// Lists that prove themselves whole: a list's number decides every byte of it.
import assert from "node:assert/strict";
import { EMPTY_CATALOG } from "../../../src/catalog/types.ts";

/** Every eighth list outgrows the smallest segment, so that writers are also killed while moving to another. */
const descriptionsOf = (number) =>
  Array.from(
    { length: number % 8 === 7 ? 40 : 1 + number % 5 },
    (_, i) => `${number}.${i} `.padEnd(10_000, `${number}`),
  );

export function listNumbered(number) {
  const blank = { name: "", inputSchema: "{}", lastModified: number, source: "", binding: "" };
  const tools = descriptionsOf(number).map((description, i) => ({ ...blank, id: `t${i}`, description }));
  return { ...EMPTY_CATALOG, tools };
}

/** Throws unless the list is exactly one that was written. */
export function numberOf({ tools }) {
  assert.ok(tools.length > 0, "The list is empty");
  const number = tools[0].lastModified;
  assert.ok(tools.map(({ description }) => description).join() === descriptionsOf(number).join(), "The list is torn");
  return number;
}
