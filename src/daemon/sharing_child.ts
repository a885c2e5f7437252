// The daemon's child for all that touches agents' configs and servers' secrets. Configs can be megabytes, and need
// parsers that the daemon would never be rid of. The child lives only while it has work.
import type { Problem } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import type { AnyShareKind } from "../home/selection.ts";
import { neutralFolder, selfCommand } from "../install/program.ts";
import { ROLES } from "../install/roles.ts";
import type { Child, startChild } from "../process/child.ts";
import { describeEnding } from "../process/ending.ts";
import type { Claims } from "../projects/claims.ts";
import type { LearnOptions } from "../servers/listing/learn.ts";
import type { Listing } from "../servers/listing/listings.ts";
import type { ServerReference, SharedServer } from "../servers/shared_server.ts";
import type { WatchLists } from "../watch/interest.ts";

export type SharingJob =
  | { type: "read"; kind: AnyShareKind; project: string | undefined; previous: SharedServer[] }
  | { type: "learn"; reference: ServerReference; options: Omit<LearnOptions, "variables" | "signal"> };

/** With no job, it cancels the one of that id. */
export interface SharingRequest {
  id: number;
  job?: SharingJob;
}

export interface SharingReply {
  id: number;
  result?: unknown;
  error?: string;
}

/** The result of a "read". */
export interface AgentScanReport {
  servers: SharedServer[];
  problems: Problem[];
  /** Of the user's servers: the agents' local scopes that have any, each with a hash of them. */
  localScopes?: Record<string, string>;
  /** Of a project's servers. */
  claims?: Claims;
  watch: WatchLists;
}

/** A folder on a network that has gone away can block a read for ever. */
const LONGEST_READ_MS = 30_000;

export class SharingChild {
  #child?: Child<SharingRequest, SharingReply>;
  readonly #jobs = new Map<number, (reply: Omit<SharingReply, "id">) => void>();
  #lastId = 0;
  #isClosed = false;

  constructor(private readonly home: Home) {}

  async readAgents(
    kind: AnyShareKind,
    project: string | undefined,
    previous: SharedServer[],
  ): Promise<AgentScanReport> {
    const timer = setTimeout(() => this.#child?.kill(), LONGEST_READ_MS);
    const reading = this.#run({ type: "read", kind, project, previous });
    return await reading.finally(() => clearTimeout(timer)) as AgentScanReport;
  }

  async learn(
    reference: ServerReference,
    { signal, ...options }: Omit<LearnOptions, "variables">,
  ): Promise<Listing | undefined> {
    return await this.#run({ type: "learn", reference, options }, signal) as Listing | undefined;
  }

  /** Being killed at any point does no harm: each server's own guard then stops it. */
  close(): void {
    this.#isClosed = true;
    this.#child?.kill();
  }

  async #run(job: SharingJob, signal?: AbortSignal): Promise<unknown> {
    const { startChild } = await import("../process/child.ts");
    if (this.#isClosed || signal?.aborted) throw new Error("it was cancelled");
    const child = this.#child ??= this.#start(startChild);
    const id = ++this.#lastId;
    const cancel = (): void => child.send({ id });
    signal?.addEventListener("abort", cancel);
    child.send({ id, job });
    const { result, error } = await new Promise<Omit<SharingReply, "id">>((resolve) => this.#jobs.set(id, resolve));
    signal?.removeEventListener("abort", cancel);
    this.#jobs.delete(id);
    // A report is often followed at once by a server to learn, which the same child can then take.
    setTimeout(() => this.#endIfIdle());
    if (error !== undefined) throw new Error(error);
    return result;
  }

  #start(start: typeof startChild): Child<SharingRequest, SharingReply> {
    const launch = { ...selfCommand([ROLES.sharing, this.home.root]), cwd: neutralFolder(), env: Deno.env.toObject() };
    // What it prints may quote an agent's config.
    const child = start<SharingRequest, SharingReply>(launch, () => {});
    child.onReply((reply) => this.#jobs.get(reply.id)?.(reply));
    child.ended.then((ending) => {
      if (this.#child !== child) return;
      this.#child = undefined;
      for (const fail of this.#jobs.values()) fail({ error: `the process ${describeEnding(ending)}` });
    });
    return child;
  }

  #endIfIdle(): void {
    if (this.#jobs.size > 0) return;
    this.#child?.kill();
    this.#child = undefined;
  }
}
