// Every call, from MCP, the command line, an SDK or another tool, goes through here.
import { statOf } from "../base/files.ts";
import { matcher } from "../base/glob.ts";
import type { JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { formatProblem, messageOf } from "../base/problem.ts";
import { shorten } from "../base/text.ts";
import { unlessAborted } from "../base/waiting.ts";
import type { Source, Tool } from "../catalog/types.ts";
import { logCall } from "../home/log.ts";
import { exposureOf } from "../runtimes/exposure.ts";
import { failure, type Outcome, type Progress, type ProtocolFault } from "../runtimes/runtime.ts";
import { isUpstream } from "../servers/shared_server.ts";
import { CallFailure, type FailureKind } from "./errors.ts";
import { HostPool, type Lease } from "./host_pool.ts";
import { Lookup } from "./lookup.ts";
import { rationed } from "./progress.ts";
import { TimeLimit } from "./time_limit.ts";
import type { ResolvedTool, Toolbox } from "./toolbox.ts";
import { checkArguments, checkOutcome, passArguments } from "./validation.ts";

const MOST_LOAD_ATTEMPTS = 5;
const LONGEST_ERROR = 20_000;

export interface RunnerOptions {
  /** The folder that tools run in. */
  cwd: string;
  /** Makes hosts wait for a debugger on this port, and lifts the time limit. */
  inspectPort?: number;
}

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

export type CallResult =
  | (Exclude<Outcome, { kind: "error" }> & { tool: Tool })
  | { kind: "error"; message: string; cause: FailureKind; protocolError?: ProtocolFault };

export class Runner {
  readonly #hosts = new HostPool((fault) => this.toolbox.log(shorten(fault, LONGEST_ERROR)));
  readonly #lookup: Lookup;
  #stopFollowing?: () => void;

  constructor(private readonly toolbox: Toolbox, private readonly options: RunnerOptions) {
    this.#lookup = new Lookup(toolbox);
  }

  /** Never rejects: a failure is a result too. */
  call(id: string, args: unknown, options: CallOptions = {}): Promise<CallResult> {
    return this.#call(id, args, options, 0);
  }

  /** Ends every host. Resolves when they have gone and their last output is in the log. */
  close(): Promise<void> {
    this.#stopFollowing?.();
    return this.#hosts.close();
  }

  async #call(id: string, args: unknown, options: CallOptions, depth: number): Promise<CallResult> {
    const began = performance.now();
    const time = new Date().toISOString();
    const { signal = new AbortController().signal, onProgress } = options;
    const result = await this.#run(id, args, { signal, onProgress }, depth).catch((error): CallResult => {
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
    sent: unknown,
    options: CallOptions & { signal: AbortSignal },
    depth: number,
  ): Promise<CallResult> {
    if (depth > LIMITS.nestedCalls) {
      throw new CallFailure("error", `Tools are calling one another more than ${LIMITS.nestedCalls} deep.`);
    }
    for (let attempt = 0; attempt < MOST_LOAD_ATTEMPTS; attempt++) {
      const { tool, source } = await unlessAborted(this.#lookup.resolve(id, options.signal), options.signal);
      // A shared server judges its own arguments and results, by what its own schemas mean to it.
      const args = isUpstream(source) ? passArguments(tool, sent) : checkArguments(tool, sent);
      const checked = isUpstream(source) ? { ...tool, outputSchema: undefined } : tool;
      const lease = await this.#lease(source);
      try {
        const loadFailure = await unlessAborted(lease.host.loaded, options.signal);
        // The host read the files after we did. If they changed in between, it has code that we know nothing about.
        const isOutdated = lease.isNew && !this.toolbox.isCurrent(source);
        if (isOutdated || loadFailure) lease.retire();
        if (isOutdated) continue;
        if (loadFailure) throw new CallFailure("error", loadFailure);
        options.signal.throwIfAborted();
        const outcome = await this.#execute(lease, { tool, source }, args, options, depth);
        if (outcome) return { ...checkOutcome(checked, outcome), tool };
      } finally {
        lease.release();
      }
    }
    throw new CallFailure("error", `The file of ${id} kept changing while it was being loaded. Try again.`);
  }

  async #lease(source: Source): Promise<Lease> {
    const { runtimes } = this.toolbox;
    const runtime = isUpstream(source)
      ? (await import("../servers/runtime.ts")).createRuntime(runtimes.context)
      : await runtimes.get(source.runtime);
    const environment = this.toolbox.environment();
    const { cwd } = this.options;
    // A host stays in its folder when that is deleted, even if another is made at the same path.
    const folder = statOf(cwd);
    if (!folder) throw new CallFailure("error", `Tools run in ${cwd}, which has been deleted. Make it again.`);
    const fingerprint = JSON.stringify([source.files, source.launch, environment, folder.ino]);
    return this.#hosts.lease(source, fingerprint, () => {
      // A host would make the home again, for its cache.
      const { home } = this.toolbox.daemon;
      if (!home.exists()) throw new CallFailure("error", `${home.root} has been deleted. Restart the agent.`);
      // A host that is running has loaded only what passed here, so a call to one costs no look at the disk.
      const exposure = exposureOf(source, home);
      if (exposure) throw new CallFailure("error", formatProblem(exposure));
      if (isUpstream(source)) this.#stopFollowing ??= this.#followServers();
      const onTools = (tools: Tool[] | undefined): void => this.toolbox.announce(source, tools);
      return runtime.startHost(source, { ...this.options, environment, onTools });
    });
  }

  /** A server that is removed or changed ends now, not at its next call. */
  #followServers(): () => void {
    const { daemon } = this.toolbox;
    return daemon.onChange(() => this.#hosts.retainHolders(() => daemon.catalog().sources));
  }

  async #execute(
    lease: Lease,
    { tool, source }: ResolvedTool,
    args: JsonObject,
    options: CallOptions,
    depth: number,
  ): Promise<Outcome | undefined> {
    const stop = new AbortController();
    const { signal } = stop;
    const cancel = (): void => stop.abort();
    options.signal?.addEventListener("abort", cancel);

    const seconds = tool.timeoutSeconds ?? LIMITS.callSeconds;
    const timeOut = (): void => {
      const advice = "A tool that needs longer can report progress, or set its own timeout.";
      stop.abort(new CallFailure("timeout", `The tool ${tool.id} timed out after ${seconds} s. ${advice}`));
    };
    const limit = new TimeLimit(this.options.inspectPort === undefined ? seconds : Infinity, timeOut);
    const restartClock = (): void => limit.restart();
    const passOn = options.onProgress && rationed(options.onProgress);
    const onProgress = (progress: Progress): void => {
      restartClock();
      if (!signal.aborted) passOn?.(progress);
    };

    const finished = lease.host.call({
      binding: tool.binding,
      arguments: args,
      agent: this.toolbox.caller.agent,
      signal,
      onStart: restartClock,
      onProgress,
      callTool: async (id, args) =>
        denyCall(source, id) ?? await this.#call(id, args, { signal, onProgress: restartClock }, depth + 1),
    });
    try {
      return await unlessAborted(finished, signal);
    } catch (reason) {
      lease.abandon(finished);
      throw reason;
    } finally {
      limit.end();
      options.signal?.removeEventListener("abort", cancel);
    }
  }
}

function denyCall({ permissions }: Source, id: string): Outcome | undefined {
  if (!permissions || matcher(permissions.call)(id)) return undefined;
  const name = shorten(id, 128);
  return failure(`This tool may not call "${name}". Add call=${name} to the file's @permissions.`);
}
