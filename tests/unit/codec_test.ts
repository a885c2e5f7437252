// The program's lean codec, held against the classes that protoc-gen-es generates from the same schema.
import assert from "node:assert/strict";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import * as fc from "fast-check";
import { LAYOUT } from "../../proto/generated/layout.ts";
import { ToolsListSchema } from "../../sdk/typescript/generated/discovery_pb.ts";
import { joinBytes } from "../../src/base/bytes.ts";
import { decodeCatalog, encodeContent, encodeVersion } from "../../src/catalog/codec.ts";
import { EMPTY_CATALOG } from "../../src/catalog/types.ts";
import { decodeMessage, encodeMessage } from "../../src/catalog/wire.ts";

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

Deno.test("a long list is decoded rightly through any series of edits, and only the edits are decoded", () => {
  const model = decodeMessage("ToolDescription", new Uint8Array());
  model.outputSchema = undefined;
  const edit = fc.tuple(fc.nat(400), fc.nat(2), fc.nat(2), fc.boolean());
  fc.assert(
    fc.property(fc.array(fc.array(edit, { maxLength: 3 }), { maxLength: 4 }), (rounds) => {
      let made = 0;
      const make = (id = `tool${made}`) => ({ ...model, id, description: "x".repeat(100 + made++) });
      const tools = Array.from({ length: 400 }, () => make());
      let before = decodeCatalog(encode({ ...EMPTY_CATALOG, tools }));
      for (const edits of rounds) {
        const old = new Set(tools);
        for (const [at, removed, added, keepsId] of edits) {
          if (keepsId && tools[at]) tools[at] = make(tools[at].id);
          else tools.splice(at, removed, ...Array.from({ length: added }, () => make()));
        }
        const after = decodeCatalog(encode({ ...EMPTY_CATALOG, tools }), before);
        assert.deepEqual(after.tools, tools);
        const shared = new Set(before.tools);
        assert.deepEqual(after.tools.map((tool) => shared.has(tool)), tools.map((tool) => old.has(tool)));
        before = after;
      }
    }),
    { numRuns: 20 },
  );
});
