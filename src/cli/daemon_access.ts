import { attempt, statOf } from "../base/files.ts";
import { UserError } from "../base/problem.ts";
import { cannotStart, DaemonClient } from "../daemon/client/client.ts";
import { expandPath, type Home } from "../home/home.ts";
import { Toolbox } from "../session/toolbox.ts";
import { findProject, type Project } from "../trust/project.ts";
import { printError } from "./output.ts";

/** Starts the daemon if need be. If it cannot start, the last published list still serves. */
export async function reachDaemon(home: Home): Promise<DaemonClient> {
  home.create();
  const daemon = new DaemonClient(home);
  if (!await daemon.start()) printError(`warning: ${cannotStart(home)} Using the last published list.`);
  return daemon;
}

/** The tools of the current folder, its project's included, with all that was saved before now. */
export async function openToolbox(daemon: DaemonClient, agent?: string): Promise<Toolbox> {
  const toolbox = new Toolbox(daemon, { agent, cwd: currentFolder() });
  await toolbox.daemon.refresh();
  return toolbox;
}

/** Undefined if it has been deleted. */
export function currentFolder(): string | undefined {
  return attempt(Deno.cwd);
}

/** The project of a folder that the user has named, else of the current one. Throws if there can be none. */
export function currentProject(home: Home, named = "."): Project {
  const folder = expandPath(named);
  if (!statOf(folder)?.isDirectory) throw new UserError(`${folder} is not a folder.`);
  const project = findProject(folder, home);
  if (project) return project;
  throw new UserError(`${folder} is in no project: it is your home, or holds it.\n  Run this in the project's folder.`);
}
