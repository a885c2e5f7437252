// Other processes ask things of the daemon by leaving a file in run/, which the daemon deletes when it has done. It
// watches files anyway, and this needs no socket: no limit on the path's length, and no difference between platforms.
import { join } from "node:path";
import { attempt, namesIn, randomHex, writeAtomically } from "../base/files.ts";
import { isObject, parseJson } from "../base/json.ts";
import type { Home } from "../home/home.ts";

/** Every request means "publish all that was saved before now". */
export interface Request {
  /** Answer as soon as this one source is up to date, and try it again if it is broken. */
  source?: string;
  /** Try every broken source again. */
  retry?: boolean;
  /** Wait for the shared server that this id may belong to, or with "*" for all, and try it again if it failed. */
  tool?: string;
  /** Stop, if this is your PID. */
  stop?: number;
  /** The version of the list that the sender holds. */
  seen?: number;
}

/** Returns the file's path. The request is answered when the file is gone. */
export function sendRequest(home: Home, request: Request): string {
  const path = join(home.run, `request-${randomHex(8)}.json`);
  try {
    writeAtomically(path, JSON.stringify(request));
  } catch {
    // A full disk still takes an empty file, which asks for everything.
    Deno.writeTextFileSync(path, "", { mode: 0o600 });
  }
  return path;
}

/** The requests that are waiting, by path. */
export function readRequests(home: Home): Map<string, Request> {
  return new Map(
    namesIn(home.run).filter((name) => name.startsWith("request-")).map((name) => {
      const path = join(home.run, name);
      const request = parseJson(attempt(() => Deno.readTextFileSync(path)) ?? "");
      return [path, isObject(request) ? request : { retry: true }];
    }),
  );
}

export function closeRequest(path: string): void {
  attempt(() => Deno.removeSync(path));
}
