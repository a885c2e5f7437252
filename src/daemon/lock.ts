// One daemon for each home, elected by a file lock. The system frees the lock however its holder dies, so it is never
// stale, and nothing here trusts a PID.
import { join } from "node:path";
import { attempt, removeFile, statOf, writeAtomically } from "../base/files.ts";
import { isObject, parseJson } from "../base/json.ts";
import type { Home } from "../home/home.ts";

const lockPath = (home: Home): string => join(home.run, "daemon.lock");
const infoPath = (home: Home): string => join(home.run, "daemon.json");

/** Written by a running daemon and removed when it is stopped. If it outlives the lock, the daemon crashed. */
export interface DaemonInfo {
  pid: number;
  version: string;
  build: string;
}

export class DaemonLock {
  private constructor(private readonly home: Home, private readonly file: Deno.FsFile) {}

  /** Undefined if another daemon has it. */
  static async acquire(home: Home): Promise<DaemonLock | undefined> {
    const file = Deno.openSync(lockPath(home), { read: true, write: true, create: true, mode: 0o600 });
    while (!file.tryLockSync(true)) {
      if (isRunning(home)) return void file.close();
      // Only someone asking whether a daemon runs was in the way.
      await new Promise((resolve) => setTimeout(resolve, 1 + Math.random() * 5));
    }
    return new DaemonLock(home, file);
  }

  /** False once the lock's file has been deleted or replaced: others no longer see this lock. */
  isHeld(): boolean {
    const named = statOf(lockPath(this.home));
    return named !== undefined && named.ino === this.file.statSync().ino;
  }

  release(): void {
    this.file.close();
  }
}

export function isRunning(home: Home): boolean {
  using file = attempt(() => Deno.openSync(lockPath(home)));
  return file !== undefined && !file.tryLockSync(false);
}

/** Resolves as soon as no daemon holds the lock, with no polling. */
export async function untilNotRunning(home: Home): Promise<void> {
  using file = attempt(() => Deno.openSync(lockPath(home)));
  await file?.lock(false);
}

export function readDaemonInfo(home: Home): DaemonInfo | undefined {
  const info = parseJson(attempt(() => Deno.readTextFileSync(infoPath(home))) ?? "");
  return isObject(info) && Number.isInteger(info.pid) && Number(info.pid) > 0
    ? info as unknown as DaemonInfo
    : undefined;
}

export function writeDaemonInfo(home: Home, info: DaemonInfo): void {
  writeAtomically(infoPath(home), `${JSON.stringify(info)}\n`);
}

export function removeDaemonInfo(home: Home): void {
  removeFile(infoPath(home));
}
