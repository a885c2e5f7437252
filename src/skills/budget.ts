// Some agents give their list of skills a budget, and cut descriptions or whole skills past it. This decides which
// shared skills fit, so that our links never cost an agent any of its own.
import { basename, dirname, join, relative } from "node:path";
import type { SkillsBudget } from "../agents/skills_rule.ts";
import { readBoundedText } from "../base/file_cache.ts";
import { isWithin, namesIn, statOf } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { reaches, type Sighting } from "./find.ts";
import { type Frontmatter, readFrontmatter } from "./frontmatter.ts";
import { obeysManualMarks } from "./manual_only.ts";
import type { Reader } from "./roots.ts";

/** The part of the budget, after the built-in skills, that only named skills and a project's may use. */
const KEPT_FOR_PROJECTS = 0.2;
/** Stands for the first line, which an agent shows for a file that has no description. */
const FIRST_LINE = " ".repeat(100);

/** What one agent's list of skills costs. */
export interface BudgetUse extends Pick<SkillsBudget, "unit" | "limit" | "setting"> {
  agent: string;
  /** What it lists without us: its built-in skills, the user's own, and those of its plugins. */
  own: number;
  /** What our links add. */
  linked: number;
  /** The shared skills that there was no room for. */
  leftOut: string[];
}

export class Ledger {
  readonly own: number;
  /** The files and folders of the agent's commands, which its cost depends on. */
  readonly commandPaths: string[] = [];
  readonly #budget: SkillsBudget;
  readonly #owned: Set<string>;
  readonly #admitted = new Set<string>();
  readonly #inner: Sighting[];
  #spent: number;

  constructor(readonly reader: Reader, sightings: Sighting[], private readonly isProject: boolean) {
    const { roots, rule } = reader;
    this.#budget = reader.budget!;
    const seen = sightings.filter(({ root, route }) => roots.includes(root) && reaches(rule, route));
    const own = new Map(seen.map((sighting) => [sighting.realPath, sighting]));
    this.#owned = new Set(own.keys());
    this.#inner = rule.looksInsideSkills ? sightings.filter(({ route }) => route.outer) : [];
    const costs = [...own.values()].map((each) => each.isShipped ? 0 : this.#costOf(each, each.route.names.join("/")));
    this.own = this.#spent = costs.reduce((sum, cost) => sum + cost, this.#budget.builtIn + this.#costOfCommands());
  }

  /** Gives the skill a place if there is room. Those that most deserve one have to ask first. */
  admit(skill: Sighting, isNamed: boolean): void {
    const { limit, builtIn } = this.#budget;
    const room = limit - this.#spent - (isNamed || this.isProject ? 0 : (limit - builtIn) * KEPT_FOR_PROJECTS);
    const added = [...this.#costsOfLink(skill)].filter(([folder]) => !this.#admitted.has(folder));
    const cost = added.reduce((sum, [, each]) => sum + each, 0);
    if (cost > 0 && cost > room) return;
    this.#spent += cost;
    for (const [folder] of added) this.#admitted.add(folder);
  }

  hasRoomFor({ realPath }: Sighting): boolean {
    return this.#admitted.has(realPath) || this.#owned.has(realPath);
  }

  /** `linked` are the skills that it sees through our links. */
  use(linked: Sighting[], leftOut: string[]): BudgetUse {
    const { unit, limit, setting } = this.#budget;
    const costs = new Map(linked.flatMap((skill) => [...this.#costsOfLink(skill)]));
    const total = costs.values().reduce((sum, cost) => sum + cost, 0);
    return { agent: this.reader.name, unit, limit, setting, own: this.own, linked: total, leftOut };
  }

  /** By folder. A link also brings the skills inside the skill, to an agent that looks there. */
  #costsOfLink(skill: Sighting): Map<string, number> {
    const brought = [skill, ...this.#inner.filter(({ route }) => isWithin(route.outer!, skill.realPath))];
    return new Map(
      brought.filter(({ realPath }) => !this.#owned.has(realPath)).map((each) => [
        each.realPath,
        this.#costOf(each, join(basename(skill.path), relative(skill.realPath, each.realPath))),
      ]),
    );
  }

  #costOf(skill: Frontmatter & Partial<Sighting>, path: string, plugin = skill.root?.plugin): number {
    if (obeysManualMarks(this.reader.rule, skill)) return 0;
    // Agents differ in which of the two they show.
    const name = skill.name.length < basename(path).length ? basename(path) : skill.name;
    const { description = FIRST_LINE, whenToUse } = skill;
    return this.#budget.costOf({ name: plugin ? `${plugin}:${name}` : name, description, whenToUse, path });
  }

  #costOfCommands(): number {
    const { commandsFolder } = this.#budget;
    let cost = 0;
    for (const { aliases: [alias], plugin } of commandsFolder ? this.reader.roots : []) {
      const queue = [join(dirname(alias), commandsFolder!)];
      for (const path of queue) {
        if (queue.length < LIMITS.skillFolders && statOf(path)?.isDirectory) {
          queue.push(...namesIn(path).map((name) => join(path, name)));
        } else if (path.endsWith(".md")) {
          const text = readBoundedText(path) ?? "";
          const name = relative(queue[0], path);
          cost += this.#costOf({ ...readFrontmatter(text, path, name), name }, name, plugin);
        }
      }
      this.commandPaths.push(...queue);
    }
    return cost;
  }
}
