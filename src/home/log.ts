import { join } from "node:path";
import { attempt, statOf } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { hang, printable } from "../base/text.ts";
import type { Home } from "./home.ts";

export function logPath(home: Home): string {
  return join(home.logs, "discovery.log");
}

export function callLogPath(home: Home): string {
  return join(home.logs, "calls.log");
}

/** Where a log goes when it is full, replacing the one before. */
export function rotatedPath(path: string): string {
  return `${path}.1`;
}

/** Many processes share a log, so each record is one append. A log that cannot be written never fails the work. */
function append(path: string, record: string): void {
  attempt(() => {
    if ((statOf(path)?.size ?? 0) >= LIMITS.logBytes) Deno.renameSync(path, rotatedPath(path));
    Deno.writeTextFileSync(path, `${record}\n`, { append: true, mode: 0o600 });
  });
}

export type Log = (message: string) => void;

export function openLog(home: Home, echo?: (record: string) => void): Log {
  return (message) => {
    const record = `${new Date().toISOString()} ${hang(printable(message), "  ")}`;
    append(logPath(home), record);
    echo?.(record);
  };
}

/** One call, without its arguments or result, which may be secret. */
export interface CallRecord {
  time: string;
  agent: string | null;
  tool: string;
  duration_ms: number;
  outcome: string;
}

export function logCall(home: Home, record: CallRecord): void {
  // The id may be a model's invention. The escapes that `printable` writes are JSON's own.
  append(callLogPath(home), printable(JSON.stringify(record)));
}
