import process from "node:process";
import { createInterface } from "node:readline";
import { printable } from "../../base/text.ts";
import type { Child } from "../../process/child.ts";
import type { HostReply, HostRequest } from "../protocol.ts";

/** What pdb prints, or that it waits for a line. */
type Output = { type: "debugger"; text: string; prompt?: boolean };
/** A line for pdb. Empty at the end of the input. */
type Input = { type: "debugger"; line: string };

/**
 * Joins a host's pdb to this process's terminal. A port would do, as for Deno, but pdb has no way to tell its user
 * from a web page that posts to that port.
 */
export function withDebugger(child: Child<HostRequest | Input, HostReply | Output>): Child<HostRequest, HostReply> {
  const terminal = createInterface({ input: process.stdin, terminal: false });
  const lines = terminal[Symbol.asyncIterator]();
  child.ended.then(() => terminal.close());
  child.onReply(async (reply) => {
    if (reply.type !== "debugger") return;
    process.stderr.write(printable(reply.text));
    if (!reply.prompt) return;
    const { done, value } = await lines.next();
    child.send({ type: "debugger", line: done ? "" : `${value}\n` });
  });
  return { ...child, onReply: (listener) => child.onReply((reply) => reply.type === "debugger" || listener(reply)) };
}
