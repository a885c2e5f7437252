import type { Source } from "../catalog/types.ts";
import type { Child } from "../process/child.ts";
import type { HostReply, HostRequest } from "./protocol.ts";
import { failure, type Host, type HostCall, type HostOptions, type Outcome } from "./runtime.ts";

/** Our end of a host that speaks protocol.ts. */
export class ChildHost implements Host {
  readonly loaded: Promise<string | undefined>;
  readonly ended: Promise<void>;
  readonly #calls = new Map<number, { call: HostCall; finish(outcome: Outcome): void }>();
  #lastCall = 0;
  #fault?: string;

  constructor(
    private readonly child: Child<HostRequest, HostReply>,
    source: Source,
    { cwd, inspectPort }: HostOptions,
    loadSeconds: number,
  ) {
    const loading = Promise.withResolvers<string | undefined>();
    const inspect = inspectPort !== undefined;
    const tooSlow = (): void => this.#fail(`${source.id} did not finish loading within ${loadSeconds} s.`);
    const loadTimer = inspect ? undefined : setTimeout(tooSlow, loadSeconds * 1000);
    this.loaded = loading.promise.finally(() => clearTimeout(loadTimer));
    this.ended = child.ended.then((how) => {
      this.#fault ??= `The process that runs ${source.id} ${how}.`;
      loading.resolve(this.#fault);
      for (const { finish } of this.#calls.values()) finish(failure(this.#fault));
    });
    child.onReply((reply) => reply.type === "loaded" ? loading.resolve(undefined) : this.#receive(reply));
    const files = source.files.map(({ path }) => path);
    child.send({ type: "load", path: files[0], files, cwd, inspect });
  }

  get fault(): string | undefined {
    return this.#fault;
  }

  call(call: HostCall): Promise<Outcome> {
    if (this.#fault) return Promise.resolve(failure(this.#fault));
    const id = ++this.#lastCall;
    const cancel = (): void => this.child.send({ type: "cancel", call: id });
    return new Promise((resolve) => {
      const finish = (outcome: Outcome): void => {
        this.#calls.delete(id);
        call.signal.removeEventListener("abort", cancel);
        resolve(outcome);
      };
      this.#calls.set(id, { call, finish });
      call.signal.addEventListener("abort", cancel);
      this.child.send({ type: "call", call: id, binding: call.binding, arguments: call.arguments, agent: call.agent });
    });
  }

  stop(): void {
    this.child.kill();
  }

  #fail(message: string): void {
    this.#fault ??= message;
    this.child.kill();
  }

  #receive(reply: Exclude<HostReply, { type: "loaded" }>): void {
    if (reply.type === "fatal") return this.#fail(reply.message);
    const running = this.#calls.get(reply.call);
    if (reply.type === "result") running?.finish(reply.outcome);
    else if (reply.type === "progress") running?.call.onProgress(reply.progress);
    else if (reply.type === "request") {
      const answer = running?.call.callTool(reply.id, reply.arguments) ??
        Promise.resolve(failure("context.call was used after its own call had finished."));
      answer.then((outcome) => this.child.send({ type: "answer", request: reply.request, outcome }));
    }
  }
}
