import type { Readable } from "node:stream";
import { attempt } from "../base/files.ts";
import type { Log } from "../home/log.ts";
import { type Launch, spawnTree } from "./process_tree.ts";

// A tool that prints without end must not push everything else out of the log.
const OUTPUT_CHARACTERS = 256 * 1024;
const OUTPUT_WINDOW_MS = 10_000;
const DRAIN_MS = 100;
const GARBLED = "was ended for writing to descriptor 3, which carries its messages";

/** A process that runs users' code, and talks to us in JSON messages on a channel that the code cannot print to. */
export interface Child<Request, Reply> {
  send(request: Request): void;
  onReply(listener: (reply: Reply) => void): void;
  /** Resolves to how it ended: "exited with code 3". */
  readonly ended: Promise<string>;
  kill(): void;
}

/** Starts a child on Node's IPC channel. What it prints goes to the log. */
export function startChild<Request extends object, Reply>(launch: Launch, log: Log): Child<Request, Reply> {
  const { root, ended, kill } = spawnTree(launch, ["ignore", "pipe", "pipe", "ipc"]);
  const output = logOutput([root.stdout, root.stderr], log);
  // Programs that a tool starts inherit the channel, so anything may arrive on it. That costs only this child.
  let isGarbled = false;
  const giveUp = (): void => (isGarbled = true, kill());
  root.on("error", giveUp);
  return {
    // A message to a child that has just died is lost, and `ended` says why.
    send: (request) => attempt(() => root.send(request, () => {})),
    onReply: (listener) =>
      root.on("message", (reply) => {
        try {
          // The channel's own decoder gives up at 128 levels, so a reply may come as JSON text instead.
          listener(typeof reply === "string" ? JSON.parse(reply) : reply);
        } catch {
          giveUp();
        }
      }),
    ended: ended.then(async (how) => {
      const { ranOutOfMemory } = await output.drained();
      // Deno leaves the channel open if the child died with a message unread, or garbled one.
      if (root.connected) attempt(() => root.disconnect());
      if (ranOutOfMemory) return "ran out of memory";
      return isGarbled && how.includes("SIGKILL") ? GARBLED : how;
    }),
    kill,
  };
}

interface Output {
  /** Waits, once the child has ended, for what it printed last. */
  drained(): Promise<{ ranOutOfMemory: boolean }>;
}

export function logOutput(streams: (Readable | null)[], log: Log): Output {
  const seen = { ranOutOfMemory: false };
  let windowStart = 0;
  let allowance = 0;
  for (const stream of streams) {
    stream?.setEncoding("utf8").on("error", () => {}).on("data", (text: string) => {
      seen.ranOutOfMemory ||= text.includes("Fatal JavaScript out of memory");
      if (Date.now() - windowStart > OUTPUT_WINDOW_MS) [windowStart, allowance] = [Date.now(), OUTPUT_CHARACTERS];
      if (allowance <= 0) return;
      if (text.trim() !== "") log(text.slice(0, allowance).trimEnd());
      allowance -= text.length;
      if (allowance <= 0) log("(too much output: the next few seconds of it are dropped)");
    });
  }
  const closed = Promise.all(
    streams.map((stream) => stream && new Promise((resolve) => stream.once("close", resolve))),
  );
  return {
    async drained() {
      // A program that left the child's group may hold the pipes open for ever.
      const timer = setTimeout(() => streams.forEach((stream) => stream?.destroy()), DRAIN_MS);
      await closed;
      clearTimeout(timer);
      return seen;
    },
  };
}
