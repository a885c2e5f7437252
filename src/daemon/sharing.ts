// The daemon's part in sharing: it says when to look, and publishes what was found.
import { FileCache } from "../base/file_cache.ts";
import { attempt, decodeText } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import type { Catalog, DescribedSource } from "../catalog/types.ts";
import type { Environment } from "../home/environment.ts";
import type { Home } from "../home/home.ts";
import { isInUseBy, type ShareKind } from "../home/selection.ts";
import type { Settings } from "../home/settings.ts";
import { type Claims, NO_CLAIMS } from "../projects/claims.ts";
import { listingsFolder } from "../servers/listings.ts";
import { idPrefix, isUpstream, serverOf } from "../servers/shared_server.ts";
import type { Request } from "./requests.ts";
import { type Occasion, SharedServers } from "./shared_servers.ts";
import { EMPTY_REPORT, Survey, type SurveyMemory, type SurveyReport } from "./survey.ts";

/** A skill is a burst of writes and then nothing. Claude Code rewrites its config all through a conversation. */
const PAUSE_MS: Record<ShareKind, number> = { skills: 100, servers: 750 };

export type SurveyMemories = Partial<Record<ShareKind, SurveyMemory>>;

/** What sharing needs to know of a project. */
export interface SharedProject {
  root: string;
  isTrusted: boolean;
  /** From when it was last open. */
  memories: SurveyMemories;
  /** Changes when its trust or its local scope does. */
  facts(): string;
}

export class Sharing {
  /** Only the kinds that are being shared have one. */
  readonly #surveys = new Map<ShareKind, Survey>();
  readonly #servers: SharedServers;
  /** For each request that is waiting, by path: whether what it needs has happened. */
  #awaited = new Map<string, () => boolean>();
  readonly #linkCount = new FileCache((bytes) => Object.keys(JSON.parse(decodeText(bytes)).skills?.links ?? {}).length);
  /** What the last daemon shared, which stands until the first survey is in. */
  #inherited: SurveyReport;

  constructor(
    private readonly home: Home,
    previous: Catalog,
    environment: () => Environment,
    private readonly onChange: () => void,
    private readonly project?: SharedProject,
  ) {
    this.#inherited = { ...EMPTY_REPORT, servers: previous.sources.filter(isUpstream).map(serverOf) };
    this.#servers = new SharedServers(home, previous, environment, () => this.#takeNews());
  }

  get sources(): DescribedSource[] {
    return this.#servers.sources;
  }

  get problems(): Problem[] {
    return [...this.#reports.flatMap(({ problems }) => problems), ...this.#servers.problems];
  }

  get claims(): Claims {
    return this.#surveys.get("servers")?.report.claims ?? NO_CLAIMS;
  }

  /** Undefined until that is known. */
  get localScopes(): Record<string, string> | undefined {
    const survey = this.#surveys.get("servers");
    return survey && !survey.hasReported ? undefined : survey?.report.localScopes ?? {};
  }

  /** Whether a survey is due, or a server is being listed. */
  get isLoading(): boolean {
    return this.#servers.loading.length > 0 || this.#surveys.values().some(({ isSettled }) => !isSettled);
  }

  get memories(): SurveyMemories {
    return Object.fromEntries(this.#surveys.entries().map(([kind, { memory }]) => [kind, memory]));
  }

  get watch(): SurveyReport["watch"] {
    const listings = this.#surveys.has("servers") ? [listingsFolder(this.home)] : [];
    return {
      folders: [...listings, ...this.#reports.flatMap(({ watch }) => watch.folders)],
      paths: [...this.#servers.scripts, ...this.#reports.flatMap(({ watch }) => watch.paths)],
    };
  }

  /** With no settings to go by, all stays as it is. */
  update(settings: Settings | undefined, requests: Map<string, Request>, hasNewEnvironment: boolean): void {
    if (this.project) {
      this.#switch("skills", this.project.isTrusted, EMPTY_REPORT);
      this.#switch("servers", true, this.#inherited);
    } else if (settings) {
      const includes = (kind: ShareKind): boolean => isInUseBy(settings, kind);
      // Links that are no longer wanted still have to be removed.
      const hasLinks = (): boolean => !!attempt(() => this.#linkCount.get(this.home.state)?.value);
      this.#switch("skills", includes("skills") || hasLinks(), EMPTY_REPORT);
      this.#switch("servers", includes("servers"), this.#inherited);
      this.#inherited = EMPTY_REPORT;
    }
    const fresh = [...requests].filter(([path]) => !this.#awaited.has(path)).map(([, request]) => request);
    const surveys = [...this.#surveys.values()].map((survey) => survey.update(fresh.length > 0));
    // Listing never waits for a server. Only a request that is about one does.
    const testFor = (request: Request) => (): boolean =>
      request.source !== undefined ||
      surveys.every((isDone) => isDone()) && this.loadingFor(request).length === 0;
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
    for (const survey of this.#surveys.values()) survey.close();
  }

  get #reports(): SurveyReport[] {
    return [...this.#surveys.values()].map(({ report }) => report);
  }

  #switch(kind: ShareKind, isOn: boolean, initial: SurveyReport): void {
    if (isOn === this.#surveys.has(kind)) return;
    this.#surveys.get(kind)?.close();
    this.#surveys.delete(kind);
    if (!isOn) return;
    const { home, project } = this;
    const memory = project?.memories[kind] ?? { report: initial };
    this.#surveys.set(kind, new Survey({ home, kind, project }, PAUSE_MS[kind], memory, () => this.#takeNews()));
  }

  #updateServers(occasion: Occasion): void {
    this.#servers.update((this.#surveys.get("servers")?.report ?? this.#inherited).servers, occasion);
  }

  #takeNews(): void {
    this.#updateServers({});
    this.onChange();
  }
}

function concerns({ tool }: Request, serverName: string): boolean {
  return tool === "*" || typeof tool === "string" && tool.startsWith(idPrefix(serverName));
}
