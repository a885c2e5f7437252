// Runs a `Discovery` for each project that a session holds or a command asks about, and for no other.
import { PathWatcher, type SystemWatch } from "../base/watch.ts";
import type { Home } from "../home/home.ts";
import type { Log } from "../home/log.ts";
import { heldProjects, projectsRunFolder } from "../projects/holds.ts";
import { Project } from "../trust/project.ts";
import { trustOf, trustPath } from "../trust/record.ts";
import { Discovery, type Supervisor } from "./discovery.ts";
import { closeRequest, readRequests, type Request } from "./requests.ts";
import { ProjectScope } from "./scope.ts";
import { Timer } from "./timer.ts";

/** After its last use. One command is often followed by another. */
const LINGER_MS = 3000;

interface OpenProject {
  scope: ProjectScope;
  discovery: Discovery;
  /** When it was found that nobody needs it. */
  unusedSince?: number;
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
    private readonly supervisor: Supervisor,
    private readonly systemWatch: SystemWatch,
  ) {
    this.#watcher = new PathWatcher({ onChange: () => this.#timer.within(0) }, systemWatch);
    this.#watcher.watch({ folders: [projectsRunFolder(home)], paths: [trustPath(home)] });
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
    if (!this.supervisor.mayProceed()) return;
    const known = this.#requests;
    this.#requests = readRequests(projectsRunFolder(this.home));
    const used = heldProjects(this.home);
    for (const { project } of this.#requests.values()) if (typeof project === "string") used.add(project);

    for (const [root, open] of this.#open) {
      open.unusedSince = used.has(root) ? undefined : open.unusedSince ?? performance.now();
      if (this.#isOutdated(open.scope) || this.#hasLingered(open)) this.#close(root);
    }
    const due = new Set([...this.#requests].flatMap(([path, { project }]) => known.has(path) ? [] : [project]));
    for (const root of used) if (!this.#open.has(root) && this.#start(new Project(root))) due.add(root);
    for (const root of due) this.#open.get(root!)?.discovery.scan();
    for (const [path, { project }] of this.#requests) if (!this.#open.has(project!)) closeRequest(path);
  }

  #isOutdated({ project, isTrusted }: ProjectScope): boolean {
    return isTrusted !== (trustOf(project, this.home) !== undefined);
  }

  /** What is being loaded is left to finish, or commands alone would never see a server that is slow to start. */
  #hasLingered({ unusedSince, discovery }: OpenProject): boolean {
    if (unusedSince === undefined) return false;
    const leftMs = unusedSince + LINGER_MS - performance.now();
    if (leftMs <= 0 && !discovery.isLoading) return true;
    this.#timer.within(leftMs > 0 ? leftMs : LINGER_MS);
    return false;
  }

  /** False if the project can have nothing to list. */
  #start(project: Project): boolean {
    const isTrusted = trustOf(project, this.home) !== undefined;
    if (!isTrusted) return false;
    const requests = (): Map<string, Request> =>
      new Map([...this.#requests].filter(([, request]) => request.project === project.root));
    const scope = new ProjectScope(this.home, project, isTrusted, requests);
    const mayProceed = (): boolean => this.supervisor.mayProceed() && !this.#isOutdated(scope);
    const discovery = new Discovery(this.home, this.log, scope, { ...this.supervisor, mayProceed }, this.systemWatch);
    this.#open.set(project.root, { scope, discovery });
    return true;
  }

  #close(root: string): void {
    this.#open.get(root)!.discovery.close();
    this.#open.delete(root);
  }
}
