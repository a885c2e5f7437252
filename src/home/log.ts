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

const encoder = new TextEncoder();
/** Opening a log costs more than the rest of a record, so each stays open for as long as its path leads to it. */
const openLogs = new Map<string, { file: Deno.FsFile; ino: number | null }>();

function fileFor(path: string): Deno.FsFile {
  const info = statOf(path);
  const isFull = (info?.size ?? 0) >= LIMITS.logBytes;
  const known = openLogs.get(path);
  if (known && known.ino === info?.ino && !isFull) return known.file;

  openLogs.delete(path);
  known?.file.close();
  if (isFull) Deno.renameSync(path, rotatedPath(path));
  const file = Deno.openSync(path, { append: true, create: true, mode: 0o600 });
  openLogs.set(path, { file, ino: file.statSync().ino });
  return file;
}

/** Many processes share a log, so each record is one append. A log that cannot be written never fails the work. */
function append(path: string, record: string): void {
  attempt(() => fileFor(path).writeSync(encoder.encode(`${record}\n`)));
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
