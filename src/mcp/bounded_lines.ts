// The SDK stops reading for good at a message over 10 MB. This keeps those from it, so that one is refused and the
// connection lives.
import { Buffer } from "node:buffer";
import { Transform } from "node:stream";
import { parseJson } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";

const NEWLINE = 10;
const END_BYTES = 1024;
// The id is among the plain fields before the parameters, or among those after them.
const VALUE = String.raw`\s*(-?\d+|"(?:[^"\\]|\\.)*")\s*`;
const ID_AT_START = new RegExp(String.raw`^[^{]*\{[^{]*?"id"\s*:${VALUE},`);
const ID_AT_END = new RegExp(String.raw`"id"\s*:${VALUE}(,[^{}]*)?\}\s*$`);

/** Passes on whole lines. Of one that is too long it keeps only the ends, to tell `refuse` the request's id. */
export function boundedLines(refuse: (id: unknown) => void): Transform {
  let pieces: Buffer[] = [];
  let length = 0;
  let start: string | undefined;

  function gather(piece: Buffer): void {
    pieces.push(piece);
    length += piece.length;
    if (length <= LIMITS.messageBytes) return;
    const bytes = Buffer.concat(pieces);
    start ??= bytes.toString("utf8", 0, END_BYTES);
    pieces = [bytes.subarray(-END_BYTES)];
  }

  function endLine(output: Transform): void {
    const line = pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
    if (start === undefined) output.push(line);
    else refuse(parseJson((ID_AT_START.exec(start) ?? ID_AT_END.exec(line.toString()))?.[1] ?? ""));
    [pieces, length, start] = [[], 0, undefined];
  }

  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      for (let from = 0; from < chunk.length;) {
        const to = chunk.indexOf(NEWLINE, from) + 1 || chunk.length;
        gather(chunk.subarray(from, from = to));
        if (chunk[to - 1] === NEWLINE) endLine(this);
      }
      done();
    },
  });
}
