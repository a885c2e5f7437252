// What other processes use to read the list, follow it, and start or stop the daemon.
import { attempt, statOf } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { neutralFolder, selfCommand } from "../base/program.ts";
import { ROLES } from "../base/roles.ts";
import { PathWatcher } from "../base/watch.ts";
import { CatalogReader } from "../catalog/reader.ts";
import { removeAbandonedSegment } from "../catalog/locations.ts";
import type { Catalog } from "../catalog/types.ts";
import { inheritedEnvironment } from "../home/environment.ts";
import type { Home } from "../home/home.ts";
import { SettingsFile } from "../home/settings.ts";
import { isRunning, readDaemonInfo, removeDaemonInfo, untilNotRunning } from "./lock.ts";
import { closeRequest, type Request, sendRequest } from "./requests.ts";

const START_MS = 10_000;
const STOP_MS = 3000;
/** Long enough for a file that hangs to be found out. */
const REFRESH_MS = (LIMITS.loadSeconds + 5) * 1000;
/** Events wake a wait. This is for what raises none, such as a lock being freed. */
const RECHECK_MS = 25;
const LONGEST_REVIVAL_PAUSE_MS = 30_000;

export interface RefreshOptions {
  /** Stops waiting as soon as the list is good enough. */
  until?(catalog: Catalog): boolean;
  timeoutMs?: number;
}

export class DaemonClient {
  readonly #reader: CatalogReader;
  readonly #listeners = new Set<() => void>();
  #watcher?: PathWatcher;
  #starting?: Promise<boolean>;

  constructor(readonly home: Home) {
    this.#reader = new CatalogReader(home);
  }

  catalog(): Catalog {
    return this.#reader.current();
  }

  /** Calls back whenever the list or the settings may have changed. Returns a function that ends this. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    if (!this.#watcher) {
      const onChange = (): void => {
        this.#reader.reload();
        for (const listener of this.#listeners) listener();
      };
      this.#watcher = new PathWatcher({ onChange });
      this.#watcher.watch({ folders: [this.home.run], paths: [this.home.config] });
    }
    return () => this.#listeners.delete(listener);
  }

  /** Starts the daemon unless it is running, and says whether it now is. */
  start(): Promise<boolean> {
    if (isRunning(this.home)) return Promise.resolve(true);
    return this.#starting ??= this.#spawn().finally(() => this.#starting = undefined);
  }

  /** Stops the daemon, and says whether there was one. */
  async stop(): Promise<boolean> {
    const { home } = this;
    const hasEnded = (): boolean => !isRunning(home);
    const wasRunning = !hasEnded();
    // A daemon that has only just won the lock has yet to write its PID, so ask again.
    for (let asked = 0; asked < 3 && !hasEnded(); asked++) {
      const request = attempt(() => sendRequest(home, { stop: readDaemonInfo(home)?.pid }));
      await this.#waitFor(hasEnded, STOP_MS / 3);
      if (request) closeRequest(request);
    }
    // The lock is still held, so this PID is still the daemon's. It is removed first, so that no `serve` revives it.
    const stuck = hasEnded() ? undefined : readDaemonInfo(home);
    removeDaemonInfo(home);
    if (stuck) attempt(() => Deno.kill(stuck.pid, "SIGKILL"));
    if (await this.#waitFor(hasEnded, STOP_MS)) removeAbandonedSegment(home);
    return wasRunning;
  }

  /**
   * Waits until the list shows everything saved before now. False if that did not happen: the daemon has been stopped,
   * cannot start, or took too long.
   */
  async refresh(request: Request = {}, { until, timeoutMs = REFRESH_MS }: RefreshOptions = {}): Promise<boolean> {
    if (!isRunning(this.home) && !await (this.#starting ?? (this.#hasCrashed() && this.start()))) return false;
    const path = attempt(() => sendRequest(this.home, request));
    if (path === undefined) return false;
    const isDone = (): boolean => !statOf(path) || (until?.(this.#reader.reload()) ?? false);
    await this.#waitFor(() => isDone() || !isRunning(this.home), timeoutMs);
    const succeeded = isDone();
    closeRequest(path);
    this.#reader.reload();
    return succeeded;
  }

  /** For as long as this process lives, starts the daemon again when it crashes. One that is stopped stays stopped. */
  async keepAlive(): Promise<never> {
    let pauseMs = 0;
    for (;;) {
      const since = performance.now();
      await untilNotRunning(this.home);
      if (!this.#hasCrashed()) {
        await this.#nextChange();
        continue;
      }
      // A daemon that keeps crashing is started less and less often.
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
      const wasShortLived = performance.now() - since - pauseMs < 1000;
      pauseMs = wasShortLived ? Math.min(2 * pauseMs + 50, LONGEST_REVIVAL_PAUSE_MS) : 0;
      if (this.#hasCrashed()) await this.start();
    }
  }

  close(): void {
    this.#watcher?.close();
    this.#reader.close();
  }

  #hasCrashed(): boolean {
    return readDaemonInfo(this.home) !== undefined && !isRunning(this.home);
  }

  async #spawn(): Promise<boolean> {
    const { home } = this;
    const { spawn } = await import("node:child_process");
    const { command, args } = selfCommand([ROLES.daemon, home.root]);
    // It outlives whoever woke it, so it takes none of their secrets, streams or folder.
    const env = inheritedEnvironment(home, new SettingsFile(home).read().settings);
    const daemon = spawn(command, args, {
      env,
      cwd: neutralFolder(),
      stdio: "ignore",
      detached: true,
      windowsHide: true,
    });
    let hasEnded = false;
    daemon.on("exit", () => hasEnded = true).on("error", () => hasEnded = true).unref();
    await this.#waitFor(() => hasEnded || readDaemonInfo(home)?.pid === daemon.pid, START_MS);
    return isRunning(home);
  }

  /** Resolves at the next event in run/, or after the delay. */
  #nextChange(delayMs?: number): Promise<void> {
    return new Promise((resolve) => {
      const finish = (): void => (clearTimeout(timer), stopListening(), resolve());
      const timer = delayMs === undefined ? undefined : setTimeout(finish, delayMs);
      const stopListening = this.onChange(finish);
    });
  }

  async #waitFor(condition: () => boolean, timeoutMs: number): Promise<boolean> {
    const deadline = performance.now() + timeoutMs;
    while (!condition()) {
      if (performance.now() > deadline) return false;
      await this.#nextChange(RECHECK_MS);
    }
    return true;
  }
}
