import { dirname, join } from "node:path";
import { isAppleStub } from "../install/apple_stubs.ts";
import { findExecutable } from "../install/executables.ts";
import { attempt, decodeText, statOf } from "../base/files.ts";

/** Those of these names in a folder that git has been given or would take. None outside a repository. */
export function openToGit(cwd: string, names: string[]): string[] {
  const isInRepository = (folder: string): boolean =>
    !!statOf(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
  const git = findExecutable("git", Deno.env.get("PATH"));
  if (!isInRepository(cwd) || !git || isAppleStub(git)) return [];
  // A repository's config may name a program as its monitor.
  const args = ["-c", "core.fsmonitor=", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
  const listed = attempt(() => new Deno.Command(git, { args: [...args, ...names], cwd }).outputSync().stdout);
  const paths = decodeText(listed ?? new Uint8Array()).split("\0").filter(Boolean);
  return [...new Set(paths.map((path) => path.split("/")[0]))];
}
