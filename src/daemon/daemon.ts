// The daemon's life: winning the lock, keeping its own files in place, and ending cleanly.
import { attempt } from "../base/files.ts";
import { messageOf } from "../base/problem.ts";
import { buildId } from "../install/program.ts";
import { VERSION } from "../install/version.ts";
import { installEditorSupport } from "../home/editor_support.ts";
import { Home } from "../home/home.ts";
import { type Log, openLog } from "../home/log.ts";
import { recordProgram } from "../home/program_record.ts";
import { DaemonClient } from "./client/client.ts";
import { type DaemonControl, Discovery } from "./discovery.ts";
import { DaemonLock, openStartLock, readDaemonInfo, removeDaemonInfo, writeDaemonInfo } from "./client/lock.ts";
import { OpenProjects } from "./open_projects.ts";
import { UserScope } from "./scope.ts";
import { distrustDamagedCache, tidy } from "./tidy.ts";
import { Timer } from "./timer.ts";
import { ProgramFile } from "./upgrade.ts";

/** Repair waits a moment, or it would refill a home as fast as `rm -r` empties it. */
const UPKEEP_DELAY_MS = 250;
/** No event says that a full disk has room again. */
const RETRY_MS = 2000;
const TIDY_INTERVAL_MS = 10 * 60_000;
/** EX_TEMPFAIL. A service manager restarts only a daemon that has failed. */
const EXIT_FOR_RESTART = 75;
const STOP_SIGNALS: Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT", "SIGBREAK"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

class Daemon {
  readonly #discovery: Discovery;
  readonly #projects: OpenProjects;
  readonly #upkeep = new Timer(() => this.#keepUp());
  readonly #program = new ProgramFile();
  #tidiedAt = -Infinity;
  #lastFailure?: string;
  #isHandingOver = false;

  constructor(
    private readonly home: Home,
    private readonly log: Log,
    private readonly lock: DaemonLock,
    private readonly foreground: boolean,
  ) {
    this.#announce();
    log(`Started (PID: ${Deno.pid}, version ${VERSION})`);
    const control: DaemonControl = {
      mayProceed: () => this.lock.isHeld() && !this.#program.isReplaced(),
      checkUp: () => this.#upkeep.within(UPKEEP_DELAY_MS),
      stop: (reason) => this.stop(reason),
    };

    const scope = new UserScope(home, log, this.#program.path, () => this.#projects.updateSoon());
    this.#discovery = new Discovery(home, log, scope, control);
    this.#projects = new OpenProjects(home, log, control, this.#discovery, scope);
    this.#discovery.scan();
  }

  stop(reason: string, exitCode: number = 0): never {
    this.#projects.close();
    this.#discovery.close();
    if (this.#isHandingOver) Deno.exit(0);
    if (this.lock.isHeld()) removeDaemonInfo(this.home);
    this.log(`Stopped: ${reason}`);
    Deno.exit(exitCode);
  }

  #announce(): void {
    const { home, foreground } = this;
    // An agent SDK may look for the program as soon as a command has returned, which can be before the first upkeep.
    attempt(() => recordProgram(home));
    attempt(() => writeDaemonInfo(home, { pid: Deno.pid, version: VERSION, build: buildId(), foreground }));
  }

  /** Leaves as a daemon that crashed does, so that any `serve` starts another if this one cannot. */
  async #handOver(): Promise<never> {
    this.#isHandingOver = true;
    this.#projects.close();
    this.#discovery.close();
    this.#upkeep.cancel();
    this.log("Stopped: the program was upgraded or removed");
    if (this.foreground) Deno.exit(EXIT_FOR_RESTART);
    this.lock.release();
    await new DaemonClient(this.home).startSuccessor();
    Deno.exit(0);
  }

  async #keepUp(): Promise<void> {
    if (!this.home.exists()) this.stop("its home was deleted");
    if (this.#program.isReplaced()) await this.#handOver();
    // Nobody can see this daemon any more, so an open agent or the next command starts another.
    if (!this.lock.isHeld()) this.stop("its lock file was deleted", this.foreground ? EXIT_FOR_RESTART : 0);
    try {
      this.home.restoreDerivedFolders();
      if (readDaemonInfo(this.home)?.pid !== Deno.pid) this.#announce();
      distrustDamagedCache(this.home);
      if ([this.#discovery.repair(), this.#projects.repair()].includes(false)) this.#upkeep.within(RETRY_MS);
      if (performance.now() - this.#tidiedAt > TIDY_INTERVAL_MS) {
        this.#tidiedAt = performance.now();
        tidy(this.home);
      }
      recordProgram(this.home);
      installEditorSupport(this.home);
      this.#lastFailure = undefined;
    } catch (error) {
      const failure = messageOf(error);
      if (failure !== this.#lastFailure) this.log(`Cannot write to ${this.home.root}: ${failure}`);
      this.#lastFailure = failure;
      this.#upkeep.within(RETRY_MS);
    }
  }
}

/**
 * Runs the daemon in this process until it is stopped. Resolves to false at once if the home already has one.
 * `echo` is for a daemon in the foreground, and hears its log. Such a daemon takes over from one in the background.
 */
export async function runDaemon(home: Home, echo?: (record: string) => void): Promise<boolean> {
  const log = openLog(home, echo);
  const crash = (error: unknown): never => {
    log(`Crashed: ${error instanceof Error ? error.stack : error}`);
    Deno.exit(1);
  };
  addEventListener("error", (event) => crash(event.error));
  addEventListener("unhandledrejection", (event) => crash(event.reason));

  const lock = await DaemonLock.acquire(home) ?? (echo && await takeOver(home));
  if (!lock) return false;
  // Before the daemon gives out its PID. No listener runs until the constructor has returned.
  for (const signal of STOP_SIGNALS) Deno.addSignalListener(signal, () => daemon.stop(signal));
  const daemon = new Daemon(home, log, lock, echo !== undefined);
  return new Promise(() => {});
}

/** At login, an agent may well wake a daemon before the service manager does. */
async function takeOver(home: Home): Promise<DaemonLock | undefined> {
  const other = new DaemonClient(home);
  // While this is held, no agent starts yet another.
  using turn = openStartLock(home);
  await turn.lock(true);
  if (other.isInForeground()) return undefined;
  await other.stop().finally(() => other.close());
  return await DaemonLock.acquire(home);
}

/** The daemon role. */
export async function main([root]: string[]): Promise<void> {
  await runDaemon(new Home(root));
}
