// sdk/test_vectors.json keeps the writer and the readers byte-compatible. tests/python reads it too.
import assert from "node:assert/strict";
import { readFrame } from "../../sdk/typescript/catalog.ts";
import vectors from "../../sdk/test_vectors.json" with { type: "json" };
import { decodeCatalog, encodeContent, encodeVersion } from "../../src/catalog/codec.ts";
import { Frame } from "../../src/catalog/frame.ts";
import { EMPTY_CATALOG } from "../../src/catalog/types.ts";

function payloadOf(name) {
  const { version, tools } = vectors.lists[name];
  const pieces = [encodeVersion(version), encodeContent({ ...EMPTY_CATALOG, tools })];
  return Uint8Array.from(pieces.flatMap((piece) => [...piece]));
}

function write({ capacity, written }) {
  if (capacity === undefined) return Frame.snapshot(payloadOf(written[0]));
  const frame = Frame.initialise(new ArrayBuffer(Frame.sizeFor(capacity)), capacity);
  for (const name of written) frame.write(payloadOf(name));
  return new Uint8Array(frame.memory);
}

function readAsProgram(memory) {
  const frame = new Frame(memory);
  assert.ok(frame.isLive);
  return decodeCatalog(frame.read().payload);
}

function essence({ version, tools }) {
  const text = (schema = "") => typeof schema === "string" ? schema : new TextDecoder().decode(schema);
  return {
    version: Number(version),
    tools: tools.map((
      { id, name, description, inputSchema, outputSchema, lastModified },
    ) => [id, name, description, text(inputSchema), text(outputSchema), Number(lastModified)]),
  };
}

for (const vector of vectors.frames) {
  Deno.test(`the shared vector: ${vector.name}`, () => {
    if (vector.written) assert.equal(write(vector).toHex(), vector.hex);
    for (const read of [readFrame, readAsProgram]) {
      const attempt = () => essence(read(Uint8Array.fromHex(vector.hex).slice().buffer));
      if (vector.reads === null) assert.throws(attempt);
      else assert.deepEqual(attempt(), essence(vectors.lists[vector.reads]));
    }
  });
}
