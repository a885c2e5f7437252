import { homedir } from "node:os";
import { dirname } from "node:path";
import { statOf } from "../base/files.ts";
import { UserError } from "../base/problem.ts";
import { expandPath } from "../home/home.ts";

/** The folder that tools run in. Desktop agents start us in the root, which is of no use to a tool. */
export function workingFolder(flag: string | undefined, launchedIn?: string): string {
  const folder = expandPath(flag ?? ".", launchedIn);
  if (!statOf(folder)?.isDirectory) throw new UserError(`--cwd names ${folder}, which is not a folder.`);
  return flag === undefined && dirname(folder) === folder ? homedir() : folder;
}
