// The daemon's work: watch, scan, describe, publish.
import { basename, dirname, join } from "node:path";
import { FileHashes, hashText } from "../base/file_hashes.ts";
import { attempt, realPathOf, statOf } from "../base/files.ts";
import { matcher } from "../base/glob.ts";
import { trimWhenIdle } from "../base/idle_memory.ts";
import { messageOf, type Problem } from "../base/problem.ts";
import type { CatalogContent, DescribedSource, Source } from "../catalog/types.ts";
import type { Environment } from "../home/environment.ts";
import type { Home } from "../home/home.ts";
import type { Log } from "../home/log.ts";
import { Audit } from "../home/ownership.ts";
import { Runtimes } from "../runtimes/registry.ts";
import { admit, isRefusal } from "../trust/admit.ts";
import { approvalsFolder } from "../trust/approvals.ts";
import { hasCurrentImposed } from "../trust/imposed.ts";
import { policyOf } from "../trust/policy.ts";
import { followReviewSetting, isWaiting } from "../trust/review.ts";
import type { WatchLists } from "../watch/interest.ts";
import { PathWatcher } from "../watch/watch.ts";
import { assemble, type Ingredients } from "./assemble.ts";
import { describeChanges } from "./changes.ts";
import { closeRequest, PROGRESS_MS, type Request, writeProgress } from "./client/requests.ts";
import { Describer } from "./describer.ts";
import { isIgnoredName } from "./folders.ts";
import { Hints } from "./hints.ts";
import { mayDefine } from "./mentions.ts";
import { reassemble } from "./reassemble.ts";
import { isMereData, type Scan, Scanner } from "./scan.ts";
import type { Scope } from "./scope.ts";
import { Sharing } from "./sharing.ts";
import { SharingChild } from "./sharing_child.ts";
import { DELETION_GRACE_MS, SourceIndex } from "./source_index.ts";
import { Timer } from "./timer.ts";

/** One save is several events, a millisecond or so apart. */
const SETTLE_MS = 3;
/** Time for a saved file to be described and published before the scan that checks all the others. */
const HEAD_START_MS = 50;
/** With many files that scan is put off for this many times its length, so that it rarely delays the next save. */
const SCAN_REST = 20;
/** While many files are being described, the list goes out this often. */
const BATCH_MS = 50;

/** What a scan needs of the daemon that it runs in. */
export interface DaemonControl {
  /** False if this daemon may not scan or publish just now. */
  mayProceed(): boolean;
  /** Has the daemon's own files looked at soon. */
  checkUp(): void;
  stop(reason: string): void;
}

export class Discovery {
  readonly #hashes = new FileHashes();
  readonly #scanner = new Scanner();
  readonly #runtimes: Runtimes;
  readonly #index: SourceIndex;
  readonly #sharing: Sharing;
  readonly #child: SharingChild;
  readonly #watcher: PathWatcher;
  readonly #hints = new Hints();
  readonly #hintTimer = new Timer(() => this.#followHints());
  readonly #scanTimer = new Timer(() => this.scan());
  readonly #publishTimer = new Timer(() => this.#publish());
  readonly #progressTimer = new Timer(() => this.#reportProgress());
  #published: CatalogContent;
  /** What the published list was made of, until anything else may have changed. */
  #assembledFrom?: DescribedSource[];
  #lastScan!: Scan & Pick<Ingredients, "toolsDirs" | "isDisabled">;
  #requests = new Map<string, Request>();
  #environment?: { read(): Environment; hash: string };
  #watchProblem?: Problem;
  #nextScan = Promise.withResolvers<void>();
  #scanMs = 0;
  #publishMs = 0;
  #isDiskFailing = false;
  #isClosed = false;

  constructor(
    private readonly home: Home,
    private readonly log: Log,
    private readonly scope: Scope,
    private readonly control: DaemonControl,
  ) {
    const previous = this.#published = scope.previous;
    this.#runtimes = new Runtimes({ home, log, environment: () => this.#environment!.read() });
    const child = this.#child = new SharingChild(home);
    this.#index = new SourceIndex(
      previous,
      new Describer(this.#runtimes, this.#hashes, (reference, options) => child.learn(reference, options)),
      this.#hashes,
      () => {
        // Publishing a long list must not take more time than describing does.
        this.#publishTimer.within(this.#index.isDescribing ? Math.max(BATCH_MS, 5 * this.#publishMs) : 0);
      },
      () => this.#scanSoon(),
    );
    this.#sharing = new Sharing(home, previous, child, () => {
      this.#assembledFrom = undefined;
      this.#publishTimer.within(0);
      scope.onSharingNews?.();
    }, scope.project);
    this.#watcher = new PathWatcher({
      onChange: (paths) => {
        if (paths?.every((path) => scope.isOutput(path))) return control.checkUp();
        // A request never changes once it is made. These are our own reports of progress, or its removal.
        if (paths?.every((path) => this.#requests.has(join(home.run, basename(path))))) return;
        this.#hints.add(paths);
        this.#hintTimer.within(SETTLE_MS);
      },
      ignores: (path) => isIgnoredName(basename(path)) || this.#isData(path),
      onPolling: (error) => this.#reportPolling(error),
      probeFolder: home.run,
    });
  }

  get localScopes(): Sharing["localScopes"] {
    return this.#sharing.localScopes;
  }

  /** Whether a file is being described, an agent scan is due, or a server is being listed. */
  get isLoading(): boolean {
    return this.#index.isDescribing || this.#sharing.isLoading;
  }

  /** `retriesAll` gives every broken source another try, as one may have failed for want of disk space. */
  scan({ retriesAll = false } = {}): void {
    this.control.checkUp();
    if (!this.#mayProceed()) return;
    const began = performance.now();
    // Requests first: each was made after the saves that it is waiting for.
    const known = this.#requests;
    this.#requests = this.scope.requests();
    const fresh = [...this.#requests].filter(([path]) => !known.has(path)).map(([, request]) => request);
    if (fresh.some(({ stop }) => stop === Deno.pid)) return this.control.stop("asked to stop");
    for (const { seen } of fresh) if (Number.isSafeInteger(seen)) this.scope.hearFromReader?.(seen!);

    const audit = new Audit();
    const { settings, variables, toolsDirs, problems } = this.scope.read(audit);
    const hash = hashText(JSON.stringify(variables()));
    const hasNewEnvironment = hash !== this.#environment?.hash;
    this.#environment = { read: variables, hash };

    const scan = this.#scanner.scan(toolsDirs);
    scan.problems.unshift(...problems, ...audit.findAll([...toolsDirs, ...scan.folders]));
    this.#lastScan = { ...scan, toolsDirs, isDisabled: matcher(settings ? settings.disabled_tools ?? [] : ["*"]) };

    // The same reading as `admit` goes by below, or a save in between would hold back what is loaded.
    const policy = policyOf(this.home, audit);
    if (policy && !this.scope.project) {
      const loaded = (): Source[] => this.#index.sources.map(({ source }) => source).filter(({ broken }) => !broken);
      attempt(() => followReviewSetting(policy.review === true, loaded, this.home));
    }

    const triesAll = retriesAll || hasNewEnvironment || fresh.some(({ retry, tool }) => retry && tool === "*");
    // A chmod changes no hash.
    const hasNewVerdict = (source: Source): boolean =>
      admit(source, this.home, audit)?.file !== source.problems.find(isRefusal)?.file ||
      !hasCurrentImposed(source, this.home, audit);
    this.#index.update(scan.sources, {
      isAskedFor: (id) => fresh.some(({ source, tool }) => source === id || (!!tool && mayDefine(id, tool))),
      isOutdated: (source) => (source.broken && triesAll) || hasNewVerdict(source),
      retries: fresh.some(({ retry }) => retry),
    });
    this.#nextScan.resolve();
    this.#nextScan = Promise.withResolvers();
    this.#sharing.update(settings, this.#requests, hasNewEnvironment);
    if (this.#index.leaving.size > 0) this.#scanTimer.within(DELETION_GRACE_MS);
    this.#scanMs = performance.now() - began;
    this.#assembledFrom = undefined;
    this.#publish();
  }

  /** Puts back what has been lost of the published list. False if the disk would not take it. */
  repair(): boolean {
    const wasDiskFailing = this.#isDiskFailing;
    this.#isDiskFailing = !this.scope.repair();
    if (wasDiskFailing && !this.#isDiskFailing) this.scan({ retriesAll: true });
    return !this.#isDiskFailing;
  }

  close(): void {
    this.#isClosed = true;
    this.#hintTimer.cancel();
    this.#scanTimer.cancel();
    this.#publishTimer.cancel();
    this.#progressTimer.cancel();
    this.#watcher.close();
    this.#index.close();
    this.#sharing.close();
    this.#child.close();
    this.#runtimes.close();
    this.scope.close?.();
  }

  /** A scan takes longer the more files there are, so a plain save does not wait for one. */
  #followHints(): void {
    const saved = this.#hints.takeSaves(this.#lastScan?.sources ?? []);
    if (saved.length > 0 && this.#mayProceed()) {
      for (const source of saved) this.#index.revisit(source);

      this.#scanTimer.within(Math.max(HEAD_START_MS, SCAN_REST * this.#scanMs));
    } else if (this.#index.isDescribing) this.#scanSoon();
    else this.scan();
  }

  /** Many files' changes trickle in for a while, and a scan for each would starve the indexer. */
  #scanSoon(): Promise<void> {
    this.#scanTimer.within(3 * this.#scanMs);
    return this.#nextScan.promise;
  }

  #mayProceed(): boolean {
    return !this.#isClosed && this.control.mayProceed();
  }

  /** Tools keep logs and data beside them, and no write to those needs a scan. */
  #isData(path: string): boolean {
    return isMereData(path, this.#lastScan) && !this.#sharing.watch.folders.includes(dirname(path));
  }

  #reportProgress(): void {
    for (const [path, request] of this.#requests) {
      if (!statOf(path)) continue;
      const files = this.#index.loading.filter((id) => (request.source ?? id) === id);
      const servers = this.#sharing.loadingFor(request).map((name) => `the server "${name}"`);
      writeProgress(path, request, [...servers, ...files]);
      this.#progressTimer.within(PROGRESS_MS);
    }
  }

  #publish(): void {
    if (!this.#mayProceed()) return this.control.checkUp();
    const began = performance.now();
    const { leaving } = this.#index;
    const sources = [...this.#index.sources, ...this.#sharing.sources];
    const problems = [
      ...this.#lastScan.problems,
      ...this.#sharing.problems,
      ...this.#watchProblem ? [this.#watchProblem] : [],
    ];
    const patched = this.#assembledFrom && reassemble(this.#published, this.#assembledFrom, sources);
    const content = patched ?? assemble({ ...this.#lastScan, sources, leaving, problems, previous: this.#published });
    this.#assembledFrom = leaving.size === 0 ? sources : undefined;
    if (!this.scope.publish(content, this.#sharing, { inputs: () => this.#inputsOf(content.sources) })) {
      // The disk may have room again by the check-up, which must still retry what failed meanwhile.
      this.#isDiskFailing = true;
      this.control.checkUp();
    }
    const changes = describeChanges(this.#published, content);
    this.#published = content;
    changes.forEach((line) => this.log(line));

    for (const [path, request] of this.#requests) {
      if (this.#index.isSettled(request.source) && this.#sharing.isSettled(path)) closeRequest(path);
      else this.#progressTimer.within(PROGRESS_MS);
    }
    if (!patched) this.#watch(content.sources);
    this.#publishMs = performance.now() - began;
    trimWhenIdle();
  }

  #watch(sources: Source[]): void {
    const imports = importsOf(sources);
    this.#watcher.watch(this.#targetsOf(sources, imports));
    this.#hashes.retain(imports.union(new Set(this.#lastScan.sources.map(({ realPath }) => realPath))));
  }

  /** Every path that a list depends on. Undefined while more is to come. */
  #inputsOf(sources: Source[]): string[] | undefined {
    if (this.isLoading || !this.#index.isSettled()) return undefined;
    const { folders, paths } = this.#targetsOf(sources, importsOf(sources));
    return [...folders, ...paths, ...this.#lastScan.sources.map(({ realPath }) => realPath)];
  }

  #targetsOf(sources: Source[], imports: Set<string>): WatchLists {
    const { folders, linkTargets, toolsDirs } = this.#lastScan;
    const { config, dotenv, state } = this.home;
    const files = [config, dotenv, state, ...this.scope.watch.paths, ...imports]
      .flatMap((path) => [path, realPathOf(path) ?? path]);
    // A file may be approved from another project, or from another worktree of this one.
    const approvals = sources.some(({ problems }) => problems.some(isWaiting)) ? [approvalsFolder(this.home)] : [];
    return {
      folders: [...this.scope.watch.folders, ...folders, ...approvals, ...this.#sharing.watch.folders],
      paths: [...toolsDirs, ...linkTargets, ...files, ...this.#sharing.watch.paths],
    };
  }

  #reportPolling(error: unknown): void {
    this.#assembledFrom = undefined;
    this.#watchProblem = error === undefined ? undefined : {
      file: this.#lastScan.toolsDirs[0] ?? this.home.root,
      message: `Cannot watch for changes, so looking once a second instead: ${messageOf(error)}`,
      hint: Deno.build.os === "linux"
        ? "Raise fs.inotify.max_user_watches and fs.inotify.max_user_instances with sysctl."
        : "The daemon may have been started inside a sandbox. Run `mcp-discovery restart` in a terminal.",
    };
  }
}

function importsOf(sources: Source[]): Set<string> {
  return new Set(sources.flatMap(({ files }) => files.slice(1).map(({ path }) => path)));
}
