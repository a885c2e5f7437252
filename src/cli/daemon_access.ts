import { homedir } from "node:os";
import { dirname } from "node:path";
import { statOf } from "../base/files.ts";
import { UserError } from "../base/problem.ts";
import { DaemonClient } from "../daemon/client.ts";
import { isRunning } from "../daemon/lock.ts";
import { expandPath, type Home } from "../home/home.ts";
import { logPath } from "../home/log.ts";
import { printError } from "./output.ts";

/** Agents wait about a second for the list. Past this, the last published one is better than none. */
const CATCH_UP_MS = 600;

export function cannotStart(home: Home): string {
  return `The daemon could not start. See ${logPath(home)}, or run \`mcp-discovery start --foreground\`.`;
}

/** Starts the daemon if need be. If it cannot start, the last published list still serves. */
export async function reachDaemon(home: Home): Promise<DaemonClient> {
  home.create();
  const daemon = new DaemonClient(home);
  if (!await daemon.start()) printError(`warning: ${cannotStart(home)} Using the last published list.`);
  return daemon;
}

/** A running daemon's list is current. Otherwise files may have changed since the last one was published. */
export async function catchUp(daemon: DaemonClient): Promise<void> {
  const hasList = daemon.catalog().tools.length > 0;
  if (hasList && isRunning(daemon.home)) return;
  if (await daemon.start()) await daemon.refresh({}, { timeoutMs: hasList ? CATCH_UP_MS : 5 * CATCH_UP_MS });
  else printError(`warning: ${cannotStart(daemon.home)} Using the last published list.`);
}

/** The folder that tools run in. Desktop agents start us in the root, which is of no use to a tool. */
export function workingFolder(flag: string | undefined): string {
  const folder = expandPath(flag ?? ".");
  if (!statOf(folder)?.isDirectory) throw new UserError(`--cwd names ${folder}, which is not a folder.`);
  return flag === undefined && dirname(folder) === folder ? homedir() : folder;
}
