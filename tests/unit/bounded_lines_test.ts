import assert from "node:assert/strict";
import { LIMITS } from "../../src/base/limits.ts";
import { BoundedLines } from "../../src/process/bounded_lines.ts";

Deno.test("a line that is too long is refused by its own id, wherever that stands, and the rest pass", () => {
  const params = { arguments: { id: "inner", text: "x".repeat(LIMITS.messageBytes), more: { id: 99 } } };
  const messages = [
    { id: 1 },
    { jsonrpc: "2.0", id: `a "b"`, method: "m", params },
    { method: "m", params, id: 7, jsonrpc: "2.0" },
    { method: "m", params },
    { id: "é" },
  ];
  const bytes = new TextEncoder().encode(messages.map((message) => `${JSON.stringify(message)}\r\n`).join(""));
  const [passed, refused] = [[], []];
  const lines = new BoundedLines(LIMITS.messageBytes, (line) => passed.push(line), (id) => refused.push(id));
  // One buffer for every chunk, as the transport has.
  const buffer = new Uint8Array(65_521);
  for (let offset = 0; offset < bytes.length; offset += buffer.length) {
    const chunk = bytes.subarray(offset, offset + buffer.length);
    buffer.set(chunk);
    lines.push(buffer.subarray(0, chunk.length));
  }
  assert.deepEqual(passed, [`{"id":1}\r`, `{"id":"é"}\r`]);
  assert.deepEqual(refused, [`a "b"`, 7, undefined]);
});
