// Only a plugin's own agent fills in `${CLAUDE_PLUGIN_ROOT}` and the like. Other agents get a copy of such a skill, in
// which that has been done.
import { cpSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readBoundedText } from "../base/file_cache.ts";
import { hashText } from "../base/file_hashes.ts";
import { attempt, namesIn, readTextIfAny, unlessMissing } from "../base/files.ts";
import { messageOf, type Problem } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import { areCopies, contentOf } from "./compare.ts";
import { type Sighting, SKILL_FILE } from "./find.ts";

/** The frontmatter is passed over, as a path could break its YAML. */
const VARIABLE = /^---[^]*?\n---|\$\{(\w+)\}|\$(\w*PLUGIN_\w+)/g;

export function filledFolder(home: Home): string {
  return join(home.cache, "plugin-skills");
}

export function withFilledCopy(sighting: Sighting, folder: string): Sighting {
  const { root: { constants }, path, realPath } = sighting;
  const original = constants && readBoundedText(join(realPath, SKILL_FILE));
  if (!original) return sighting;
  const values: Record<string, unknown> = { ...constants, CLAUDE_SKILL_DIR: realPath };
  const text = original.replace(VARIABLE, (whole, braced?: string, bare?: string) => {
    const value = values[braced ?? bare ?? ""];
    return typeof value === "string" ? value : whole;
  });
  if (text === original) return sighting;
  return { ...sighting, filled: { text, folder: join(folder, hashText(realPath), basename(path)) } };
}

/** The folder that other agents are given. */
export function givenFolder({ filled, realPath }: Sighting): string {
  return filled?.folder ?? realPath;
}

/** Brings the copies of these skills up to date, and removes all others. */
export function writeFilledCopies(folder: string, skills: Sighting[]): Problem[] {
  const wanted = skills.filter(({ filled }) => filled);
  for (const path of namesIn(folder).map((name) => join(folder, name))) {
    if (!wanted.some((skill) => dirname(givenFolder(skill)) === path)) attempt(() => removeFolder(path));
  }
  return wanted.flatMap(({ realPath, filled }) => {
    try {
      copy(realPath, filled!.folder, filled!.text);
      return [];
    } catch (error) {
      const message = `Cannot copy this skill for other agents: ${messageOf(error)}`;
      return [{ file: realPath, message, hint: `Check the permissions here and in ${folder}.` }];
    }
  });
}

function copy(from: string, to: string, text: string): void {
  const others = (folder: string): string[] => contentOf(folder).filter((name) => name !== SKILL_FILE);
  const isCurrent = readTextIfAny(join(to, SKILL_FILE)) === text &&
    [...others(from), ...others(to)].every((name) => areCopies(join(from, name), join(to, name)));
  if (isCurrent) return;
  removeFolder(to);
  Deno.mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const name of others(from)) cpSync(join(from, name), join(to, name), { recursive: true });
  Deno.writeTextFileSync(join(to, SKILL_FILE), text);
}

function removeFolder(path: string): void {
  unlessMissing(() => Deno.removeSync(path, { recursive: true }));
}
