import assert from "node:assert/strict";
import { toForm } from "../../src/schemas/form.ts";

const fieldOf = (field) => {
  const $defs = { Size: { title: "Size", enum: ["s", "m"] } };
  return toForm({ type: "object", properties: { field }, additionalProperties: false, $defs }).properties.field;
};

Deno.test("what libraries write for a simple field is spelled as MCP's forms want it", () => {
  const sizes = { type: "string", enum: ["s", "m"] };
  const titled = [{ const: "s", title: "Small" }, { const: "m", title: "m" }];
  for (
    const [given, expected] of [
      [{ anyOf: [{ type: "integer", minimum: 1 }, { type: "null" }], default: null }, { type: "integer", minimum: 1 }],
      [{ type: ["string", "null"], format: "email", examples: ["a@b.c"] }, { type: "string", format: "email" }],
      [{ $ref: "#/$defs/Size", default: "m" }, { ...sizes, title: "Size", default: "m" }],
      [{ anyOf: [{ const: "s", type: "string" }, { const: "m", type: "string" }] }, sizes],
      [{ anyOf: [titled[0], { const: "m" }] }, { type: "string", oneOf: titled }],
      [{ type: "array", items: { $ref: "#/$defs/Size" }, uniqueItems: true }, { type: "array", items: sizes }],
      [{ type: "array", items: { oneOf: titled } }, { type: "array", items: { anyOf: titled } }],
    ]
  ) assert.deepEqual(fieldOf(given), expected);
});

Deno.test("what no form can show is refused, with the field's name", () => {
  assert.throws(() => toForm({ type: "string" }), /is not of type "object"/);
  for (
    const [given, reason] of [
      [{ type: "object" }, /"field" that is not a text/],
      [{ type: "array", items: { type: "string" } }, /is not a text/],
      [{ anyOf: [{ type: "string" }, { type: "number" }] }, /is not a text/],
      [{ type: "integer", enum: [1, 2] }, /uses "enum"/],
      [{ type: "string", pattern: "^a" }, /uses "pattern"/],
      [{ type: "string", format: "uuid" }, /has the format "uuid"/],
    ]
  ) assert.throws(() => fieldOf(given), reason);
});
