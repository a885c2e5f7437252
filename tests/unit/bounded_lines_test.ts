import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { LIMITS } from "../../src/base/limits.ts";
import { boundedLines } from "../../src/mcp/bounded_lines.ts";

Deno.test("a line that is too long is refused by its own id, wherever that stands, and the rest pass", async () => {
  const params = { arguments: { id: "inner", text: "x".repeat(LIMITS.messageBytes), more: { id: 99 } } };
  const messages = [
    { id: 1 },
    { jsonrpc: "2.0", id: `a "b"`, method: "m", params },
    { method: "m", params, id: 7, jsonrpc: "2.0" },
    { method: "m", params },
    { id: "é" },
  ];
  const bytes = new TextEncoder().encode(messages.map((message) => `${JSON.stringify(message)}\r\n`).join(""));
  const size = 65_521;
  const chunks = Array.from(
    { length: Math.ceil(bytes.length / size) },
    (_, i) => bytes.slice(i * size, (i + 1) * size),
  );
  const refused = [];
  const passed = await text(Readable.from(chunks).pipe(boundedLines((id) => refused.push(id))));
  assert.equal(passed, `{"id":1}\r\n{"id":"é"}\r\n`);
  assert.deepEqual(refused, [`a "b"`, 7, undefined]);
});
