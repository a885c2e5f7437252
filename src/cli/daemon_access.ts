import { homedir } from "node:os";
import { dirname } from "node:path";
import { statOf } from "../base/files.ts";
import { UserError } from "../base/problem.ts";
import { DaemonClient } from "../daemon/client.ts";
import { expandPath, type Home } from "../home/home.ts";
import { logPath } from "../home/log.ts";
import { printError } from "./output.ts";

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

/** The folder that tools run in. Desktop agents start us in the root, which is of no use to a tool. */
export function workingFolder(flag: string | undefined): string {
  const folder = expandPath(flag ?? ".");
  if (!statOf(folder)?.isDirectory) throw new UserError(`--cwd names ${folder}, which is not a folder.`);
  return flag === undefined && dirname(folder) === folder ? homedir() : folder;
}
