// The program's lean codec, held against the classes that protoc-gen-es generates from the same schema.
import assert from "node:assert/strict";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import * as fc from "fast-check";
import { LAYOUT } from "../../proto/generated/layout.ts";
import { ToolsListSchema } from "../../sdk/typescript/generated/discovery_pb.ts";
import { joinBytes } from "../../src/base/bytes.ts";
import { decodeCatalog, encodeContent, encodeVersion } from "../../src/catalog/codec.ts";
import { encodeMessage } from "../../src/catalog/wire.ts";

const text = fc.oneof(fc.constantFrom("a", "b", "c"), fc.string({ unit: "binary", minLength: 1, maxLength: 5 }));
const SCALARS = {
  string: fc.oneof(text, fc.constant("")),
  bytes: text,
  bool: fc.boolean(),
  uint32: fc.nat(),
  int64: fc.maxSafeNat(),
  double: fc.double({ noNaN: true }),
};

function arbitrary(message) {
  const fields = LAYOUT[message];
  const entries = fields.map(({ name, type, label }) => {
    const value = SCALARS[type] ?? arbitrary(type);
    return [name, label === "repeated" ? fc.array(value, { maxLength: 3 }) : value];
  });
  const requiredKeys = fields.filter(({ label }) => label !== "optional").map(({ name }) => name);
  return fc.record(Object.fromEntries(entries), { requiredKeys, noNullPrototype: true });
}

const catalogs = arbitrary("ToolsList");
const encode = (catalog) => joinBytes([encodeVersion(catalog.version), encodeContent(catalog)]);

Deno.test("a list means the same to the generated classes, byte for byte", () => {
  fc.assert(fc.property(catalogs, (catalog) => {
    const generated = toBinary(ToolsListSchema, fromBinary(ToolsListSchema, encode(catalog)));
    assert.deepEqual(generated, encodeMessage("ToolsList", catalog));
    assert.deepEqual(decodeCatalog(generated), catalog);
  }));
});

Deno.test("decoding beside the last list gives the same, and shares what has not changed", () => {
  fc.assert(fc.property(catalogs, catalogs, (first, other) => {
    const before = decodeCatalog(encode(first));
    const mixed = { ...other, tools: [...other.tools, ...first.tools.slice(1)], sources: first.sources };
    const after = decodeCatalog(encode(mixed), before);
    assert.deepEqual(after, mixed);
    after.sources.forEach((source, index) => assert.equal(source, before.sources[index]));
  }));
});

Deno.test("a field from a later release is passed over", () => {
  const later = Uint8Array.of(0x9a, 0x06, 2, 1, 2);
  assert.equal(decodeCatalog(joinBytes([later, encodeVersion(7)])).version, 7);
});
