// What the settings ask for and this machine lacks, as after a clone of the home.
import { dirname, join } from "node:path";
import { isAppleStub } from "../base/apple_stubs.ts";
import { findExecutable } from "../base/executables.ts";
import { attempt, decodeText, statOf } from "../base/files.ts";
import { matcher } from "../base/glob.ts";
import { didYouMean } from "../base/nearest.ts";
import type { Problem } from "../base/problem.ts";
import { SECRET_PATHS } from "../home/gitignore.ts";
import type { Home } from "../home/home.ts";
import type { Selection, ShareKind } from "../home/selection.ts";
import type { Item } from "./overview.ts";

/** A warning for each name or pattern in `share` that is no skill's or server's here. */
export function unmatchedNames(home: Home, kind: ShareKind, selection: Selection, items: Item[]): Problem[] {
  const known = items.flatMap(({ aliases }) => aliases);
  const named = [selection, ...Object.values(selection.agents ?? {})].flatMap((
    { include, exclude },
  ) => [...include, ...exclude]);
  return [...new Set(named)].filter((name) => name !== "*" && !known.some(matcher([name]))).map((name) => ({
    file: home.config,
    message: `"${name}" in share.${kind} matches nothing on this machine.${didYouMean(name, known)}`,
    hint: `Remove it, or run \`mcp-discovery adopt ${kind}\` with its name on the machine that has it.`,
    code: "unmatched-name",
    severity: "warning",
  }));
}

/** The files with secrets that git has been given or would take. None if the home is in no repository. */
export function secretsOpenToGit(home: Home): string[] {
  const isInRepository = (folder: string): boolean =>
    !!statOf(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
  const git = findExecutable("git", Deno.env.get("PATH"));
  if (!isInRepository(home.root) || !git || isAppleStub(git)) return [];
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...SECRET_PATHS];
  const listed = attempt(() => new Deno.Command(git, { args, cwd: home.root }).outputSync().stdout);
  const paths = decodeText(listed ?? new Uint8Array()).split("\0").filter(Boolean);
  return [...new Set(paths.map((path) => path.split("/")[0]))];
}
