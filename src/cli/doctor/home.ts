import { backupsFolder } from "../../agents/backups.ts";
import { attempt, statOf } from "../../base/files.ts";
import { ProblemError } from "../../base/problem.ts";
import { readState } from "../../home/state.ts";
import { type DoctorContext, failed, ok, ownCommand, shellCommand, type Verdict, warning } from "./check.ts";

const OTHERS_WRITE = 0o022;
const OTHERS_ANYTHING = 0o077;

/** Whoever can write a tool runs code as the user, and .env and the backups hold secrets. */
export function checkFolders({ home, daemon }: DoctorContext): Verdict[] {
  const { toolsDirs } = daemon.catalog();
  const missing = toolsDirs.filter((folder) => !statOf(folder))
    .map((folder) => warning(`${folder} does not exist`, shellCommand("mkdir", "-p", folder)));
  const unreadable = toolsDirs.filter((folder) => statOf(folder) && !attempt(() => [...Deno.readDirSync(folder)]))
    .map((folder) => failed(`${folder} cannot be read`, shellCommand("chmod", "u+rx", folder)));
  const isOpen = (path: string, bits: number): boolean =>
    Deno.build.os !== "windows" && ((statOf(path)?.mode ?? 0) & bits) !== 0;
  // Inside a private home, a mode lets nobody in.
  const isReachable = (path: string): boolean => !path.startsWith(`${home.root}/`) || isOpen(home.root, 0o011);

  const writable = [home.root, home.run, home.cache, home.config, ...toolsDirs]
    .filter((path) => isReachable(path) && isOpen(path, OTHERS_WRITE));
  const readable = [home.root, home.dotenv, backupsFolder(home)]
    .filter((path) => isReachable(path) && isOpen(path, OTHERS_ANYTHING) && !writable.includes(path));
  const close = (path: string): string => shellCommand("chmod", toolsDirs.includes(path) ? "go-w" : "go-rwx", path);
  const verdicts = [
    ...writable.map((path) => failed(`Other users can write to ${path}`, close(path))),
    ...readable.map((path) => (path === home.root ? warning : failed)(`Other users can read ${path}`, close(path))),
    ...unreadable,
    ...missing,
  ];
  return verdicts.length > 0 ? verdicts : [ok(`${home.root} is private`)];
}

export function checkState({ home }: DoctorContext): Verdict {
  const setup = ownCommand(home, "setup");
  try {
    if (readState(home).path !== undefined) return ok("Tools get the PATH that setup saved");
    return warning("No PATH is saved, so tools get each agent's own", setup);
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    return failed(`${home.state}: ${error.problem.message}`, `${shellCommand("rm", home.state)}; ${setup}`);
  }
}
