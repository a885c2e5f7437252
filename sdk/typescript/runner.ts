// The mcp-discovery process that runs this agent's calls, and tells it when to read the list again.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join, sep } from "node:path";
import { onLines } from "./lines.ts";
import type { Opening, Rules, SdkReply, SdkRequest } from "./protocol.ts";

const START_MS = 30_000;
const STOP_MS = 5000;
const NOT_FOUND = "Cannot start mcp-discovery. Put it on the PATH, or run `mcp-discovery start` once.";

/** A tool failed, or could not be run. The message says why. */
export class ToolError extends Error {
  override readonly name = "ToolError";
}

/** A result that is more than a value, such as an image. */
export class Content {
  constructor(
    /** MCP content blocks. */
    readonly blocks: Record<string, unknown>[],
  ) {}
}

interface Connection {
  call(id: string, args: unknown, signal?: AbortSignal): Promise<unknown>;
  close(): Promise<void>;
}

/** Starts the process when it is needed, and again if it has died. */
export class Runner {
  #connection?: Promise<Connection>;
  #isClosed = false;

  /** `onChange` gets no rules when the process has ended. */
  constructor(
    private readonly opening: Opening,
    private readonly command: string[] | undefined,
    private readonly onChange: (rules?: Rules) => void,
  ) {}

  start(): Promise<Connection> {
    if (this.#isClosed) {
      return Promise.reject(new ToolError("Tool discovery has been stopped, so its tools can no longer be called."));
    }
    return this.#connection ??= this.#startAny().catch((error) => {
      this.#connection = undefined;
      throw error;
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#connection?.then((connection) => connection.close(), () => {});
  }

  async #startAny(): Promise<Connection> {
    let reason = NOT_FOUND;
    for (const command of this.command ? [this.command] : findCommands(this.opening.home)) {
      try {
        return await connect(command, this.opening, (rules) => {
          if (!rules) this.#connection = undefined;
          this.onChange(rules);
        });
      } catch (error) {
        reason = `Cannot start ${command[0]}: ${(error as Error).message}`;
      }
    }
    throw new ToolError(reason);
  }
}

function connect(
  [program, ...args]: string[],
  opening: Opening,
  onChange: (rules?: Rules) => void,
): Promise<Connection> {
  // In a group of its own, so that Ctrl-C reaches only the agent. It ends when its input does.
  const detached = Deno.build.os !== "windows";
  const child = spawn(program, [...args, "__sdk"], { stdio: ["pipe", "pipe", "inherit"], cwd: sep, detached });
  const send = (request: SdkRequest): void => void child.stdin?.write(`${JSON.stringify(request)}\n`);
  const opened = Promise.withResolvers<Connection>();
  const calls = new Map<number, (reply: Omit<Extract<SdkReply, { type: "result" }>, "type" | "call">) => void>();
  const impatience = setTimeout(() => child.kill("SIGKILL"), START_MS);
  let lastCall = 0;
  let isOpen = false;

  const ended = new Promise<unknown>((resolve) => child.on("close", () => resolve(undefined)).on("error", resolve))
    .then((error) => {
      clearTimeout(impatience);
      opened.reject(error ?? new Error("it gave no answer."));
      for (const finish of calls.values()) {
        finish({ error: "mcp-discovery ended during the call. The tool may have run." });
      }
      if (isOpen) onChange();
    });

  const connection: Connection = {
    call: (id, args, signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const call = ++lastCall;
        const cancel = (): void => (send({ type: "cancel", call }), reject(signal!.reason));
        send({ type: "call", call, id, arguments: args });
        signal?.addEventListener("abort", cancel);
        calls.set(call, ({ value, content, error }) => {
          calls.delete(call);
          signal?.removeEventListener("abort", cancel);
          if (error === undefined) resolve(content ? new Content(content) : value);
          else reject(new ToolError(error));
        });
      }),
    async close(): Promise<void> {
      const stubborn = setTimeout(() => child.kill("SIGKILL"), STOP_MS);
      child.stdin?.end();
      await ended;
      clearTimeout(stubborn);
    },
  };

  // If the process has died, `ended` says so.
  child.stdin?.on("error", () => {});
  if (!child.stdout) return opened.promise;
  onLines(child.stdout, (line) => {
    const reply: SdkReply | undefined = line.startsWith("{") ? JSON.parse(line) : undefined;
    if (reply?.type === "result") calls.get(reply.call)?.(reply);
    else if (reply?.type === "refused") opened.reject(new Error(reply.error));
    else if (reply?.type === "changed") {
      isOpen = true;
      clearTimeout(impatience);
      opened.resolve(connection);
      onChange(reply);
    }
  });
  send(opening);
  return opened.promise;
}

/** The program that last ran this home's daemon, then the one on the PATH. */
function* findCommands(home: string): Generator<string[]> {
  try {
    const { command } = JSON.parse(readOwnFile(join(home, "cache", "program.json"))) as { command: string[] };
    if (command.filter((part) => isAbsolute(part)).every((path) => existsSync(path))) yield command;
  } catch {
    // No daemon of this user's has run here yet.
  }
  const name = Deno.build.os === "windows" ? "mcp-discovery.exe" : "mcp-discovery";
  const folders = (Deno.env.get("PATH") ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const found = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (found) yield [found];
}

/** The program checks who can write to the home, but this file is acted on before the program has started. */
function readOwnFile(path: string): string {
  using file = Deno.openSync(path);
  const { uid, mode, size } = file.statSync();
  if (Deno.build.os !== "windows" && (uid !== Deno.uid() || mode! & 0o022)) throw new Error("Others can write to it.");
  const bytes = new Uint8Array(size);
  file.readSync(bytes);
  return new TextDecoder().decode(bytes);
}
