// A server that speaks on its standard streams. The SDK's own transport would not end the server's children, say how it
// ended, or let its output be redacted.
import { PassThrough, type Readable } from "node:stream";
import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import crossSpawn from "cross-spawn";
import { attempt } from "../base/files.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { shorten } from "../base/text.ts";
import type { Log } from "../home/log.ts";
import { logOutput } from "../process/child.ts";
import { type Launch, type ProcessTree, spawnTree } from "../process/process_tree.ts";
import { descendantsOf } from "./descendants.ts";

/** How long it has to end by itself, first when its input closes and again after SIGTERM. */
const GRACE_MS = 700;
const LONGEST_LINE = 4 * LIMITS.contentBytes;
const LAST_LINES = 6;

export class ServerProcess {
  /** Resolves, once it has gone, to how: "exited with code 3". */
  readonly ended: Promise<string>;
  readonly #tree: ProcessTree;
  readonly #printed = new PassThrough();
  readonly #lastLines: string[] = [];
  #transport?: Transport;
  #stopping?: Promise<void>;

  constructor(launch: Launch, log: Log, private readonly redact: (text: string) => string) {
    // On Windows, npx and its like are batch files, which only a shell can run.
    const { root, ended, kill } = this.#tree = spawnTree(launch, ["pipe", "pipe", "pipe"], crossSpawn);
    root.stdin?.on("error", () => {});
    let flood: string | undefined;
    const overflow = (): void => {
      flood = `printed a line of over ${formatBytes(LONGEST_LINE)}`;
      kill();
    };
    const output = logOutput([this.#printed], log);
    const read = Promise.all([
      readLines(root.stdout, (line) => this.#receive(line), overflow),
      readLines(root.stderr, (line) => this.#print(line), overflow),
    ]);
    this.ended = ended.then(async (how) => {
      // A child that it left behind may hold the pipes open.
      await within(100, read);
      this.#printed.end();
      await output.drained();
      return flood ?? redact(how);
    });
  }

  /** What it printed last, other than messages. */
  get lastOutput(): string {
    return this.#lastLines.join("\n");
  }

  /** Closing a transport leaves the process running, so that another era of the protocol can be tried on it. */
  openTransport(): Transport {
    const transport: Transport = this.#transport = {
      start: () => Promise.resolve(),
      send: (message) => Promise.resolve(void this.#tree.root.stdin?.write(serializeMessage(message))),
      close: () => Promise.resolve(transport.onclose?.()),
    };
    return transport;
  }

  /** Lets it close its files and connections, and then makes sure of it and of all that it started. */
  stop(): Promise<void> {
    return this.#stopping ??= this.#stop();
  }

  async #stop(): Promise<void> {
    const { root, ended, kill } = this.#tree;
    const isRunning = (): boolean => root.pid !== undefined && root.exitCode === null && root.signalCode === null;
    const descendants = isRunning() ? descendantsOf(root.pid!) : [];
    const signal = (pids: number[], name: Deno.Signal): void =>
      pids.forEach((pid) => attempt(() => Deno.kill(pid, name)));
    root.stdin?.end();
    await within(GRACE_MS, ended);
    if (isRunning()) signal([root.pid!, ...descendants], "SIGTERM");
    await within(GRACE_MS, ended);
    kill();
    signal(descendants, "SIGKILL");
    await this.ended;
  }

  #receive(line: string): void {
    const isObject = /^\s*\{/.test(line);
    const message: JSONRPCMessage | undefined = isObject ? attempt(() => deserializeMessage(line)) : undefined;
    if (message) this.#transport?.onmessage?.(message);
    else this.#print(line, "Not MCP, on standard output: ");
  }

  /** Whole lines, or a secret that arrives in two pieces would get through. */
  #print(line: string, label = ""): void {
    if (line.trim() === "" || this.#printed.writableEnded) return;
    const text = label + this.redact(line.trimEnd());
    // Node prints an error's message above its stack, whose frames would push it out.
    const isFrame = /^\s+at \S/.test(line);
    if (!isFrame && this.#lastLines.push(shorten(text, 300)) > LAST_LINES) this.#lastLines.shift();
    this.#printed.write(`${text}\n`);
  }
}

async function readLines(stream: Readable | null, onLine: (line: string) => void, overflow: () => void): Promise<void> {
  let unfinished = "";
  try {
    for await (const chunk of stream?.setEncoding("utf8") ?? []) {
      const lines: string[] = chunk.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop()!;
      lines.forEach((line) => onLine(line));
      if (unfinished.length > LONGEST_LINE) return overflow();
    }
  } catch {
    // The pipe broke. How the process ended says why.
  }
  onLine(unfinished);
}

/** Waits for something, but no longer than this. */
export async function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), ms);
  try {
    return await Promise.race([promise, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}
