// Every call, from MCP, the command line, an SDK or another tool, goes through here.
import { LIMITS } from "../base/limits.ts";
import { messageOf } from "../base/problem.ts";
import { shorten } from "../base/text.ts";
import { unlessAborted } from "../base/waiting.ts";
import type { Tool } from "../catalog/types.ts";
import { logCall } from "../home/log.ts";
import type { Exchange } from "../runtimes/exchange.ts";
import type { ProtocolFault } from "../runtimes/runtime.ts";
import { isUpstream } from "../servers/shared_server.ts";
import { CallFailure, type FailureKind, LONGEST_ERROR } from "./errors.ts";
import { type CallOptions, runLimited } from "./limited.ts";
import { Lookup } from "./lookup.ts";
import type { Provider, Success } from "./provider.ts";
import type { Toolbox } from "./toolbox.ts";

const MOST_ATTEMPTS = 20;

export type CallResult =
  | (Success & { tool: Tool })
  | { kind: "error"; message: string; cause: FailureKind; protocolError?: ProtocolFault };

export class Runner {
  readonly #lookup: Lookup;

  constructor(
    private readonly toolbox: Toolbox,
    private readonly providers: Record<"files" | "servers", Provider>,
    private readonly options: { cwd: string; inspectPort?: number },
  ) {
    this.#lookup = new Lookup(toolbox);
  }

  /** Never rejects: a failure is a result too. */
  call(id: string, args: unknown, options: CallOptions = {}): Promise<CallResult> {
    return this.#call(id, args, options, 0);
  }

  async #call(id: string, args: unknown, options: CallOptions, depth: number): Promise<CallResult> {
    const began = performance.now();
    const time = new Date().toISOString();
    const { signal = new AbortController().signal } = options;
    const result = await this.#run(id, args, { ...options, signal }, depth).catch((error): CallResult => {
      if (signal.aborted) return { kind: "error", cause: "cancelled", message: "The call was cancelled." };
      const message = shorten(messageOf(error), LONGEST_ERROR).toWellFormed();
      if (!(error instanceof CallFailure)) return { kind: "error", cause: "error", message };
      return { kind: "error", cause: error.kind, message, protocolError: error.protocolError };
    });
    const isError = result.kind === "content" && result.result.isError;
    logCall(this.toolbox.daemon.home, {
      time,
      agent: this.toolbox.caller.agent ?? null,
      tool: shorten(id, 128),
      duration_ms: Math.round((performance.now() - began) * 10) / 10,
      outcome: result.kind === "error" ? result.cause : isError ? "error" : "ok",
    });
    return result;
  }

  async #run(
    id: string,
    args: unknown,
    options: CallOptions & { signal: AbortSignal },
    depth: number,
  ): Promise<CallResult> {
    if (depth > LIMITS.nestedCalls) {
      throw new CallFailure("error", `Tools are calling one another more than ${LIMITS.nestedCalls} deep.`);
    }
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      const resolved = await unlessAborted(this.#lookup.resolve(id, options.signal), options.signal);
      const { tool, source } = resolved;
      const provider = this.providers[isUpstream(source) ? "servers" : "files"];
      const seconds = this.options.inspectPort === undefined ? tool.timeoutSeconds ?? LIMITS.callSeconds : Infinity;
      const success = await runLimited(
        { subject: `The tool ${tool.id}`, seconds },
        options,
        (exchange) =>
          provider.call(resolved, args, {
            ...exchange,
            callTool: (id, args) => this.#call(id, args, nestedIn(exchange), depth + 1),
          }),
      );
      if (success) return { ...success, tool };
    }
    throw new CallFailure(
      "error",
      `The file of ${id} kept changing, or its process ending, before the call could start.`,
    );
  }
}

/** A tool that a tool calls can ask the same user, and its progress keeps the outer call alive without being shown. */
function nestedIn({ signal, client, ask, onStart }: Exchange): CallOptions {
  return { signal, client, ask, onProgress: onStart };
}
