// A package's skills stay in its folder, and the skills folder gets a link to each. A link leads somewhere only while
// the package has that skill, so skills come and go in the same step as the tools.
import { basename, dirname, join, relative, resolve } from "node:path";
import { attempt, namesIn, realPathOf, statOf } from "../base/files.ts";
import type { Home } from "../home/home.ts";
import { SKILL_FILE } from "../skills/find.ts";
import { SKILLS_FOLDER } from "./installed.ts";

export class SkillLinks {
  readonly #folder: string;

  constructor(home: Home) {
    this.#folder = home.skills;
  }

  pathOf(skill: string): string {
    return join(this.#folder, skill);
  }

  /** Whether the name is free, leads to this package's skill, or is something else's. */
  stateOf(skill: string, packageFolder: string): "free" | "linked" | "taken" {
    if (!attempt(() => Deno.lstatSync(this.pathOf(skill)))) return "free";
    return this.#targetOf(skill) === placeOfSkill(skill, packageFolder) ? "linked" : "taken";
  }

  link(skill: string, packageFolder: string): void {
    if (this.stateOf(skill, packageFolder) === "linked") return;
    Deno.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const target = placeOfSkill(skill, packageFolder);
    // A relative link holds on another machine too. Windows lets any user make only a junction, which is absolute.
    if (Deno.build.os === "windows") Deno.symlinkSync(target, this.pathOf(skill), { type: "junction" });
    else Deno.symlinkSync(relative(Deno.realPathSync(this.#folder), target), this.pathOf(skill));
  }

  /** Removes the links to skills that no package has any more. */
  sweep(toolsDirs: string[]): void {
    for (const name of namesIn(this.#folder)) {
      const target = this.#targetOf(name);
      if (target === undefined || statOf(join(target, SKILL_FILE))) continue;
      const packageName = basename(dirname(dirname(target)));
      const isOurs = toolsDirs.some((toolsDir) => target === placeOfSkill(name, join(toolsDir, packageName)));
      if (isOurs) Deno.removeSync(this.pathOf(name));
    }
  }

  #targetOf(skill: string): string | undefined {
    return attempt(() => resolve(Deno.realPathSync(this.#folder), Deno.readLinkSync(this.pathOf(skill))));
  }
}

function placeOfSkill(skill: string, packageFolder: string): string {
  const toolsDir = dirname(packageFolder);
  return join(realPathOf(toolsDir) ?? toolsDir, basename(packageFolder), SKILLS_FOLDER, skill);
}
