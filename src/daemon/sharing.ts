// The daemon's part in sharing: it says when to look, and publishes what was found.
import { FileCache } from "../base/file_cache.ts";
import { attempt, decodeText } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import type { Catalog, DescribedSource } from "../catalog/types.ts";
import type { Home } from "../home/home.ts";
import { type AnyShareKind, hasInstructions, isInUseBy } from "../home/selection.ts";
import type { Settings } from "../home/settings.ts";
import type { State } from "../home/state.ts";
import { type Claims, NO_CLAIMS } from "../projects/claims.ts";
import { listingsFolder } from "../servers/listing/listings.ts";
import { idPrefix, isUpstream, serverOf } from "../servers/shared_server.ts";
import { AgentScan, type AgentScanMemory, EMPTY_REPORT } from "./agent_scan.ts";
import type { Request } from "./client/requests.ts";
import { type RelistReasons, SharedServers } from "./shared_servers.ts";
import type { AgentScanReport, SharingChild } from "./sharing_child.ts";

/** A skill is a burst of writes and then nothing. Claude Code rewrites its config all through a conversation. */
const PAUSE_MS: Record<AnyShareKind, number> = { skills: 100, servers: 750, instructions: 100 };

export type AgentScanMemories = Partial<Record<AnyShareKind, AgentScanMemory>>;

/** What sharing needs to know of a project. */
export interface SharedProject {
  root: string;
  isTrusted: boolean;
  /** From when it was last open. */
  memories: AgentScanMemories;
  /** Changes when its trust or its local scope does. */
  facts(): string;
}

export class Sharing {
  /** Only the kinds that are being shared have one. */
  readonly #scans = new Map<AnyShareKind, AgentScan>();
  readonly #servers: SharedServers;
  /** For each request that is waiting, by path: whether what it needs has happened. */
  #awaited = new Map<string, () => boolean>();
  readonly #state = new FileCache((bytes): State => JSON.parse(decodeText(bytes)));
  /** What the last daemon shared, which stands until the first agent scan is in. */
  #inherited: AgentScanReport;

  constructor(
    private readonly home: Home,
    previous: Catalog,
    private readonly child: SharingChild,
    private readonly onChange: () => void,
    private readonly project?: SharedProject,
  ) {
    this.#inherited = { ...EMPTY_REPORT, servers: previous.sources.filter(isUpstream).map(serverOf) };
    this.#servers = new SharedServers(home, previous, child, () => this.#onResult());
  }

  get sources(): DescribedSource[] {
    return this.#servers.sources;
  }

  get problems(): Problem[] {
    return [...this.#reports.flatMap(({ problems }) => problems), ...this.#servers.problems];
  }

  get claims(): Claims {
    return this.#scans.get("servers")?.report.claims ?? NO_CLAIMS;
  }

  /** Undefined until that is known. */
  get localScopes(): Record<string, string> | undefined {
    const scan = this.#scans.get("servers");
    return scan && !scan.hasReported ? undefined : scan?.report.localScopes ?? {};
  }

  /** Whether an agent scan is due, or a server is being listed. */
  get isLoading(): boolean {
    return this.#servers.loading.length > 0 || this.#scans.values().some(({ isSettled }) => !isSettled);
  }

  get memories(): AgentScanMemories {
    return Object.fromEntries(this.#scans.entries().map(([kind, { memory }]) => [kind, memory]));
  }

  get watch(): AgentScanReport["watch"] {
    const listings = this.#scans.has("servers") ? [listingsFolder(this.home)] : [];
    return {
      folders: [...listings, ...this.#reports.flatMap(({ watch }) => watch.folders)],
      paths: [
        ...this.project ? [] : [this.home.instructions],
        ...this.#servers.scripts,
        ...this.#reports.flatMap(({ watch }) => watch.paths),
      ],
    };
  }

  /** With no settings to go by, all stays as it is. */
  update(settings: Settings | undefined, requests: Map<string, Request>, hasNewEnvironment: boolean): void {
    if (this.project) {
      this.#switch("skills", this.project.isTrusted, EMPTY_REPORT);
      this.#switch("servers", true, this.#inherited);
    } else if (settings) {
      const state = attempt(() => this.#state.get(this.home.state)?.value);
      // Links that are no longer wanted still have to be removed.
      const hasLinks = Object.keys(state?.skills?.links ?? {}).length > 0;
      this.#switch("skills", isInUseBy(settings, "skills") || hasLinks, EMPTY_REPORT);
      this.#switch("servers", isInUseBy(settings, "servers"), this.#inherited);
      this.#switch("instructions", hasInstructions(this.home, state), EMPTY_REPORT);
      this.#inherited = EMPTY_REPORT;
    }
    const fresh = [...requests].filter(([path]) => !this.#awaited.has(path)).map(([, request]) => request);
    const scans = [...this.#scans.values()].map((scan) => scan.update(fresh.length > 0));
    // Listing never waits for a server. Only a request that is about one does.
    const testFor = (request: Request) => (): boolean =>
      request.source !== undefined ||
      scans.every((isDone) => isDone()) && this.loadingFor(request).length === 0;
    this.#awaited = new Map(
      [...requests].map(([path, request]) => [path, this.#awaited.get(path) ?? testFor(request)]),
    );
    this.#updateServers({ hasNewEnvironment, isAskedFor: (name) => fresh.some((request) => concerns(request, name)) });
  }

  /** The names of the servers that a request is about, and that have yet to say which tools they have. */
  loadingFor(request: Request): string[] {
    return this.#servers.loading.filter((name) => request.servers || concerns(request, name));
  }

  isSettled(requestPath: string): boolean {
    return this.#awaited.get(requestPath)?.() ?? true;
  }

  close(): void {
    this.#servers.close();
    for (const scan of this.#scans.values()) scan.close();
  }

  get #reports(): AgentScanReport[] {
    return [...this.#scans.values()].map(({ report }) => report);
  }

  #switch(kind: AnyShareKind, isOn: boolean, initial: AgentScanReport): void {
    if (isOn === this.#scans.has(kind)) return;
    this.#scans.get(kind)?.close();
    this.#scans.delete(kind);
    if (!isOn) return;
    const { home, child, project } = this;
    const memory = project?.memories[kind] ?? { report: initial };
    this.#scans.set(
      kind,
      new AgentScan({ home, child, kind, project }, PAUSE_MS[kind], memory, () => this.#onResult()),
    );
  }

  #updateServers(reasons: RelistReasons): void {
    this.#servers.update((this.#scans.get("servers")?.report ?? this.#inherited).servers, reasons);
  }

  #onResult(): void {
    this.#updateServers({});
    this.onChange();
  }
}

function concerns({ tool }: Request, serverName: string): boolean {
  return tool === "*" || typeof tool === "string" && tool.startsWith(idPrefix(serverName));
}
