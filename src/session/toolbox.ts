import { basename } from "node:path";
import { FileHashes } from "../base/file_hashes.ts";
import { statOf } from "../base/files.ts";
import { didYouMean } from "../base/nearest.ts";
import { formatProblem, type Problem } from "../base/problem.ts";
import { compareText, shorten } from "../base/text.ts";
import type { Catalog, DescribedSource, Source, Tool } from "../catalog/types.ts";
import type { DaemonClient } from "../daemon/client.ts";
import { type Access, accessOf, type Caller } from "../home/access.ts";
import { type Environment, ToolEnvironment } from "../home/environment.ts";
import { type Log, openLog } from "../home/log.ts";
import { type Settings, SettingsFile, toolsFolders } from "../home/settings.ts";
import { Runtimes } from "../runtimes/registry.ts";
import type { Describer } from "../runtimes/sources.ts";
import { isCurrent } from "../runtimes/freshness.ts";
import { CallFailure } from "./errors.ts";
import { LiveServers } from "./live_servers.ts";

const PROBLEMS_SHOWN = 5;

export interface ResolvedTool {
  tool: Tool;
  source: Source;
}

/** The list as one caller may see it. */
interface View {
  catalog: Catalog;
  settings: Settings | undefined;
  access: Access;
  tools: Tool[];
  /** Made on the first call, as listing has no use for it. */
  byId?: Map<string, ResolvedTool>;
}

/** The tools that one caller may use. Listing and calling both go through here, so they cannot disagree. */
export class Toolbox {
  readonly log: Log;
  readonly runtimes: Runtimes;
  readonly #settings: SettingsFile;
  readonly #dotenv: ToolEnvironment;
  readonly #hashes = new FileHashes();
  /** Sources that this process described itself, because no daemon would. */
  readonly #ownDescriptions = new Map<string, DescribedSource>();
  readonly #servers: LiveServers;
  readonly #listeners = new Set<() => void>();
  #describer?: Describer;
  #view?: View;

  /** `echo` hears what goes to the log, such as what tools print. */
  constructor(readonly daemon: DaemonClient, readonly caller: Caller, echo?: Log) {
    const { home } = daemon;
    const log = openLog(home);
    this.log = (message) => {
      log(message);
      echo?.(message);
    };
    this.runtimes = new Runtimes({ home, log: this.log, environment: () => this.environment() });
    this.#settings = new SettingsFile(home);
    this.#dotenv = new ToolEnvironment(home);
    this.#servers = new LiveServers(home, caller.agent);
  }

  /** Sorted by id. It is the same array until the list or the settings change. */
  tools(): Tool[] {
    return this.#currentView().tools;
  }

  /** Calls back whenever `tools` may give something else. */
  onChange(listener: () => void): void {
    this.#listeners.add(listener);
    this.daemon.onChange(() => {
      this.lendVariables();
      listener();
    });
    this.lendVariables();
  }

  /** Takes a running server's word for which tools it has. */
  announce(source: Source, tools: Tool[] | undefined): void {
    if (!this.#servers.announce(source, tools)) return;
    this.#view = undefined;
    for (const listener of this.#listeners) listener();
  }

  /** Learns the tools of the shared servers whose variables this process has and the daemon lacks, if there are any. */
  lendVariables(): Promise<boolean> {
    return this.#servers.lendVariables(this.daemon.catalog(), () => this.environment());
  }

  problems(): Problem[] {
    const all = [...this.#settings.read().problems, ...this.daemon.catalog().problems];
    return [...new Map(all.map((problem) => [formatProblem(problem), problem])).values()];
  }

  /** Where a new tool belongs. */
  toolsFolder(): string {
    const { home } = this.daemon;
    return toolsFolders(this.#settings.read().settings ?? {}, home)[0] ?? home.tools;
  }

  environment(): Environment {
    return this.#dotenv.read(this.#settings.read().settings).variables;
  }

  isCurrent(source: Source): boolean {
    return isCurrent(source, this.#hashes);
  }

  /** Finds a tool as it is on disk at this moment, waiting for a save that the daemon has yet to publish. */
  async resolve(id: string, signal: AbortSignal): Promise<ResolvedTool> {
    const isUsable = (found?: ResolvedTool): boolean => !!found && !found.source.broken && this.isCurrent(found.source);
    let found = this.#find(id);
    if (isUsable(found)) return found!;

    const denial = this.#currentView().access(id);
    if (denial) throw this.#unavailable(`The tool "${shorten(id, 128)}" ${denial}.`, this.#settings.read().problems);
    const until = (): boolean => isUsable(this.#find(id));
    const isRefreshed = await this.daemon.refresh(found ? { source: found.source.id } : { retry: true, tool: id }, {
      until,
    });
    if (!found && await this.lendVariables()) await this.daemon.refresh({}, { until });
    // The tool may have moved to a file that is still being described.
    if (isRefreshed && found && !this.#find(id)) await this.daemon.refresh({}, { until });
    found = this.#find(id);
    if (found && !isUsable(found) && !(isRefreshed && this.isCurrent(found.source))) {
      found = await this.#describeHere(found, signal);
    }

    if (!found) {
      const suggestion = didYouMean(id, this.tools().map((tool) => tool.id));
      throw this.#unavailable(`There is no tool "${shorten(id, 128)}".${suggestion}`, this.#suspectsFor(id));
    }
    if (found.source.broken) throw new CallFailure("error", found.source.problems.map(formatProblem).join("\n"));
    return found;
  }

  /** Loads the code that calls will need, for a process that may still be running when an upgrade removes it. */
  async prepareForCalls(): Promise<void> {
    const names = new Set(["deno", ...this.daemon.catalog().sources.map(({ runtime }) => runtime)]);
    await Promise.allSettled([...names].map(async (name) => await this.runtimes.get(name)));
  }

  close(): void {
    this.runtimes.close();
  }

  /** The problems that could cost a tool, with those that mention its id first. */
  #suspectsFor(id: string): Problem[] {
    const mentions = ({ file, message }: Problem): number => Number(`${basename(file)} ${message}`.includes(id));
    return this.problems().filter(({ file }) => basename(file).toLowerCase() !== "skill.md").sort((a, b) =>
      mentions(b) - mentions(a)
    );
  }

  #unavailable(message: string, suspects: Problem[]): CallFailure {
    const problems = suspects.slice(0, PROBLEMS_SHOWN).map(formatProblem);
    return new CallFailure(
      "unknown",
      [message, ...problems.length > 0 ? ["These problems may be why:", ...problems] : []].join("\n"),
    );
  }

  #currentView(): View {
    const catalog = this.daemon.catalog();
    const { settings } = this.#settings.read();
    const view = this.#view;
    const hasSameSettings = view?.settings === settings || JSON.stringify(view?.settings) === JSON.stringify(settings);
    if (view?.catalog === catalog && hasSameSettings) return view;

    const access = accessOf(settings, this.caller);
    // The settings on disk decide, even where the daemon has not caught up with them.
    const tools = this.#servers.toolsOf(catalog).filter(({ id }) => !access(id));
    tools.sort((a, b) => compareText(a.id, b.id));
    return this.#view = { catalog, settings, access, tools };
  }

  #find(id: string): ResolvedTool | undefined {
    const view = this.#currentView();
    if (!view.byId) {
      const sources = new Map(view.catalog.sources.map((source) => [source.id, source]));
      view.byId = new Map(view.tools.map((tool) => [tool.id, { tool, source: sources.get(tool.source)! }]));
      this.#hashes.retain(new Set(view.catalog.sources.flatMap(({ files }) => files.map(({ path }) => path))));
    }
    return view.byId.get(id);
  }

  async #describeHere({ tool, source }: ResolvedTool, signal: AbortSignal): Promise<ResolvedTool | undefined> {
    if (!statOf(source.id) || !this.daemon.home.exists()) return undefined;
    let described = this.#ownDescriptions.get(source.id);
    if (!described || described.source.broken || !this.isCurrent(described.source)) {
      this.#describer ??= new (await import("../runtimes/sources.ts")).Describer(this.runtimes, this.#hashes);
      described = await this.#describer.describe(source, { source, tools: [tool] }, signal);
      this.#ownDescriptions.set(source.id, described);
    }
    const current = described.tools.find(({ id }) => id === tool.id);
    return current && { tool: current, source: described.source };
  }
}
