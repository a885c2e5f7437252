import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { outcomeOf } from "../../src/runtimes/deno/results.ts";

Deno.test("a result that JSON would change is refused by name", () => {
  const cases = [
    [Buffer.from("hi"), /raw bytes; decode/],
    [new ArrayBuffer(2), /raw bytes/],
    [new Response("hi"), /no Response; .*json\(\)/],
    [new Headers({ a: "b" }), /no Headers/],
    [/a/, /no RegExp/],
    [new Map([[1, 2]]).keys(), /an iterator/],
    [new Date("never"), /invalid Date/],
    [1n, /no bigint/],
  ];
  for (const [value, message] of cases) {
    for (const returned of [value, { nested: [value] }]) assert.match(outcomeOf(returned).message, message);
  }
});

Deno.test("errors, instances and empty objects keep their contents", () => {
  const point = new class Point {
    x = 1;
  }();
  const returned = [new RangeError("no"), point, new URL("file:///a"), {}, Object.create(null), []];
  assert.deepEqual(outcomeOf(returned).value, ["RangeError: no", { x: 1 }, "file:///a", {}, {}, []]);
});
