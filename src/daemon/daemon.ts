// The daemon's life: winning the lock, keeping its own files in place, and ending cleanly.
import { attempt } from "../base/files.ts";
import { messageOf } from "../base/problem.ts";
import { buildId } from "../base/program.ts";
import { VERSION } from "../base/version.ts";
import { installEditorSupport } from "../home/editor_support.ts";
import { Home } from "../home/home.ts";
import { type Log, openLog } from "../home/log.ts";
import { Discovery } from "./discovery.ts";
import { DaemonLock, readDaemonInfo, removeDaemonInfo, writeDaemonInfo } from "./lock.ts";
import { Timer } from "./timer.ts";

/** Mending waits a moment, or it would refill a home as fast as `rm -r` empties it. */
const UPKEEP_DELAY_MS = 250;
const STOP_SIGNALS: Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT", "SIGBREAK"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

class Daemon {
  readonly #discovery: Discovery;
  readonly #upkeep = new Timer(() => this.#keepUp());

  constructor(private readonly home: Home, private readonly log: Log, private lock: DaemonLock) {
    this.#announce();
    log(`Started (PID: ${Deno.pid}, version ${VERSION})`);
    this.#discovery = new Discovery(home, log, {
      mayProceed: () => {
        this.#upkeep.within(UPKEEP_DELAY_MS);
        return this.lock.isHeld();
      },
      stop: (reason) => this.stop(reason),
    });
    this.#discovery.scan();
  }

  stop(reason: string): never {
    this.#discovery.close();
    if (this.lock.isHeld()) attempt(() => removeDaemonInfo(this.home));
    this.log(`Stopped: ${reason}`);
    Deno.exit(0);
  }

  #announce(): void {
    attempt(() => writeDaemonInfo(this.home, { pid: Deno.pid, version: VERSION, build: buildId() }));
  }

  async #keepUp(): Promise<void> {
    if (!this.home.exists()) this.stop("its home was deleted");
    try {
      this.home.restoreDerivedFolders();
      if (!this.lock.isHeld()) {
        const lock = await DaemonLock.acquire(this.home) ?? this.stop("another daemon has taken over");
        this.#announce();
        this.lock.release();
        this.lock = lock;
        this.#discovery.scan();
      }
      if (readDaemonInfo(this.home)?.pid !== Deno.pid) this.#announce();
      this.#discovery.repair();
      installEditorSupport(this.home);
    } catch (error) {
      this.log(`Cannot write to ${this.home.root}: ${messageOf(error)}`);
    }
  }
}

/** Runs the daemon in this process until it is stopped. Resolves to false at once if the home already has one. */
export async function runDaemon(home: Home, echo?: (record: string) => void): Promise<boolean> {
  const log = openLog(home, echo);
  const crash = (error: unknown): never => {
    log(`Crashed: ${error instanceof Error ? error.stack : error}`);
    Deno.exit(1);
  };
  addEventListener("error", (event) => crash(event.error));
  addEventListener("unhandledrejection", (event) => crash(event.reason));

  const lock = await DaemonLock.acquire(home);
  if (!lock) return false;
  const daemon = new Daemon(home, log, lock);
  for (const signal of STOP_SIGNALS) Deno.addSignalListener(signal, () => daemon.stop(signal));
  return new Promise(() => {});
}

/** The daemon role. */
export async function main([root]: string[]): Promise<void> {
  await runDaemon(new Home(root));
}
