// The one driver for every server: JSON-RPC lines on standard input and output, with no SDK in the way.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Launch } from "../src/process/process_tree.ts";

interface Message {
  id?: number;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

export interface ListedTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema: object;
}

export class Connection {
  readonly #child: ChildProcess;
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #exited: Promise<unknown>;
  #change = Promise.withResolvers<void>();
  #lastId = 0;

  private constructor({ command, args, cwd, env }: Launch) {
    this.#child = spawn(command, args, { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
    createInterface(this.#child.stdout!).on("line", (line) => this.#receive(JSON.parse(line)));
    this.#exited = once(this.#child, "exit").then(() => {
      for (const { reject } of this.#pending.values()) reject(new Error(`${command} ${args.join(" ")} exited`));
    });
  }

  static async open(launch: Launch): Promise<Connection> {
    const connection = new Connection(launch);
    const clientInfo = { name: "bench", version: "1" };
    await connection.#request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    connection.#send({ method: "notifications/initialized" });
    return connection;
  }

  get pid(): number {
    return this.#child.pid!;
  }

  /** Every page of the list. */
  async list(cursor?: string): Promise<ListedTool[]> {
    const page = await this.#request<{ tools: ListedTool[]; nextCursor?: string }>("tools/list", { cursor });
    return page.nextCursor ? [...page.tools, ...await this.list(page.nextCursor)] : page.tools;
  }

  async call(name: string, args: object): Promise<string> {
    type Result = { content: { text: string }[]; isError?: boolean };
    const { content, isError } = await this.#request<Result>("tools/call", { name, arguments: args });
    if (isError) throw new Error(`${name} failed: ${content[0].text}`);
    return content[0].text;
  }

  /** Resolves when the server next says that its list has changed. */
  nextChange(): Promise<void> {
    return this.#change.promise;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#child.stdin!.end();
    const impatience = setTimeout(() => this.#child.kill("SIGKILL"), 1000);
    await this.#exited;
    clearTimeout(impatience);
  }

  #request<Result>(method: string, params: object): Promise<Result> {
    const answer = Promise.withResolvers<unknown>();
    this.#pending.set(++this.#lastId, answer);
    this.#send({ id: this.#lastId, method, params });
    return answer.promise as Promise<Result>;
  }

  #send(message: object): void {
    this.#child.stdin!.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  #receive({ id, method, result, error }: Message): void {
    if (method === "notifications/tools/list_changed") {
      this.#change.resolve();
      this.#change = Promise.withResolvers();
    } else if (method === undefined) {
      if (error) this.#pending.get(id!)?.reject(new Error(error.message));
      else this.#pending.get(id!)?.resolve(result);
      this.#pending.delete(id!);
    }
  }
}
