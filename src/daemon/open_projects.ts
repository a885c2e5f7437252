// Runs a `Discovery` for each project that a session holds or a command asks about, and for no other.
import { attempt, readTextIfAny, statOf, writeAtomically } from "../base/files.ts";
import { buildId } from "../install/program.ts";
import { PathWatcher } from "../watch/watch.ts";
import type { Home } from "../home/home.ts";
import type { Log } from "../home/log.ts";
import { heldProjects, projectsRunFolder } from "../projects/holds.ts";
import { daemonInputsPath, ProjectListFile } from "../projects/list.ts";
import { forgetRemovedWorktrees } from "../projects/worktree.ts";
import { localScopeOf, Project } from "../trust/project.ts";
import { trustOf, trustPath } from "../trust/record.ts";
import { type DaemonControl, Discovery } from "./discovery.ts";
import { closeRequest, readRequests, type Request } from "./client/requests.ts";
import { ProjectScope, type UserScope } from "./scope.ts";
import { Timer } from "./timer.ts";

/** After its last use. One command is often followed by another. */
const LINGER_MS = 3000;

interface OpenProject {
  project: Project;
  isTrusted: boolean;
  /** What `#otherInputsOf` gave when it was last scanned. */
  facts: string;
  discovery: Discovery;
  /** When it was found that nobody needs it. */
  unusedSince?: number;
  hadLastScan?: boolean;
}

export class OpenProjects {
  /** By root. */
  readonly #open = new Map<string, OpenProject>();
  readonly #watcher: PathWatcher;
  readonly #timer = new Timer(() => this.#update());
  #requests = new Map<string, Request>();

  constructor(
    private readonly home: Home,
    private readonly log: Log,
    private readonly control: DaemonControl,
    /** An agent's config holds the local scopes of all projects, so only the user's agent scan follows it. */
    private readonly users: Pick<Discovery, "localScopes">,
    private readonly userScope: Pick<UserScope, "serversHash">,
  ) {
    this.#watcher = new PathWatcher({ onChange: () => this.updateSoon() });
    this.#followWorktrees();
  }

  updateSoon(): void {
    this.#timer.within(0);
  }

  /** For the daemon's check-up. False if the disk would not take a list. */
  repair(): boolean {
    // A session that is killed raises no event.
    this.#update();
    return [...this.#open.values()].map(({ discovery }) => discovery.repair()).every(Boolean);
  }

  close(): void {
    this.#timer.cancel();
    this.#watcher.close();
    for (const root of this.#open.keys()) this.#close(root);
  }

  #update(): void {
    if (!this.control.mayProceed()) return;
    this.#saveDaemonInputs();
    this.#followWorktrees();
    const known = this.#requests;
    this.#requests = readRequests(projectsRunFolder(this.home));
    const used = heldProjects(this.home);
    for (const { project } of this.#requests.values()) if (typeof project === "string") used.add(project);

    for (const [root, open] of this.#open) {
      open.unusedSince = used.has(root) ? undefined : open.unusedSince ?? performance.now();
      open.hadLastScan &&= !used.has(root);
      if (this.#isOutdated(open) || this.#hasLingered(open)) this.#close(root);
    }
    const due = new Set([...this.#requests].flatMap(([path, { project }]) => known.has(path) ? [] : [project]));
    for (const root of used) if (!this.#open.has(root)) this.#start(new Project(root));
    for (const [root, open] of this.#open) {
      const before = open.facts;
      open.facts = this.#otherInputsOf(open.project);
      if (due.has(root) || open.facts !== before) open.discovery.scan();
    }
    if (!this.users.localScopes) return;
    for (const [path, { project }] of this.#requests) if (!this.#open.has(project!)) closeRequest(path);
  }

  /** Git applies a worktree's lines in `info/exclude` to every checkout, so they must go as soon as it does. */
  #followWorktrees(): void {
    const { home } = this;
    const worktrees = attempt(() => forgetRemovedWorktrees(home)) ?? [];
    this.#watcher.watch({ folders: [projectsRunFolder(home)], paths: [trustPath(home), home.state, ...worktrees] });
  }

  #saveDaemonInputs(): void {
    const [path, text] = [
      daemonInputsPath(this.home),
      JSON.stringify([Deno.pid, this.users.localScopes, this.userScope.serversHash]),
    ];
    if (readTextIfAny(path) !== text) attempt(() => writeAtomically(path, text));
  }

  /** What a project's list depends on, besides its own files. */
  #otherInputsOf(project: Project): string {
    const { definitions, review } = trustOf(project, this.home) ?? {};
    const localScope = this.users.localScopes?.[localScopeOf(project)];
    return JSON.stringify([buildId(), definitions, review, localScope, this.userScope.serversHash]);
  }

  #isOutdated({ project, isTrusted }: Pick<OpenProject, "project" | "isTrusted">): boolean {
    return isTrusted !== (trustOf(project, this.home) !== undefined);
  }

  /** What is being loaded is left to finish, or commands alone would never see a server that is slow to start. */
  #hasLingered(open: OpenProject): boolean {
    const { unusedSince, discovery } = open;
    if (unusedSince === undefined) return false;
    const leftMs = unusedSince + LINGER_MS - performance.now();
    if (leftMs <= 0 && !open.hadLastScan) {
      // Its files are now old enough for their times to show a later change, so the next session need not wait.
      open.hadLastScan = true;
      discovery.scan();
    }
    if (leftMs <= 0 && !discovery.isLoading) return true;
    this.#timer.within(leftMs > 0 ? leftMs : LINGER_MS);
    return false;
  }

  /** Does nothing for a project that can have nothing to list. */
  #start(project: Project): void {
    const { home, users: { localScopes } } = this;
    const isTrusted = trustOf(project, home) !== undefined;
    if (!isTrusted && !localScopes?.[localScopeOf(project)]) {
      if (localScopes) new ProjectListFile(home, project).remove();
      return;
    }
    const requests = (): Map<string, Request> =>
      new Map([...this.#requests].filter(([, request]) => request.project === project.root));
    const scope = new ProjectScope(home, project, { isTrusted, facts: () => open.facts }, requests);
    const mayProceed = (): boolean => this.control.mayProceed() && !this.#isOutdated(open);
    const discovery = new Discovery(home, this.log, scope, { ...this.control, mayProceed });
    const open: OpenProject = { project, isTrusted, facts: "", discovery };
    this.#open.set(project.root, open);
  }

  #close(root: string): void {
    const { discovery, project } = this.#open.get(root)!;
    discovery.close();
    this.#open.delete(root);
    if (!statOf(root)) new ProjectListFile(this.home, project).remove();
  }
}
