import type { Readable } from "node:stream";

/**
 * Calls back with each line of a stream that is not empty, and gives a way to ask how long the unfinished one is.
 * node:readline would also end a line at U+2028, which JSON text may hold.
 */
export function onLines(stream: Readable, listener: (line: string) => void): () => number {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) if (line) listener(line);
  });
  return () => unfinished.length;
}
