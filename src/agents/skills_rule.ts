// How an agent looks for skills in its folders.
import type { Machine } from "./machine.ts";

export interface SkillsContext {
  /** The agent's config, as it was located. */
  config: string;
  /** Its folders of skills, its own first. */
  skills: string[];
  machine: Machine;
  /** What a file in the agent's format has at a path. */
  valueIn(file: string, path: string[]): unknown;
  /** The strings that a file in the agent's format has at a path: a list, or one alone. */
  listIn(file: string, path: string[]): string[];
}

/** The ways to say that only a person may start a skill. */
export type ManualMark = "disable-model-invocation: true" | "allow_implicit_invocation: false" | "triggers: [user]";

/** A skill as an agent lists it for its model. `path` is the way to it from the skills folder. */
export interface ListedSkill {
  name: string;
  description: string;
  whenToUse?: string;
  path: string;
}

/** The room that an agent gives its list of skills. */
export interface SkillsBudget {
  unit: "characters" | "tokens";
  limit: number;
  /** What the skills that it comes with take. */
  builtIn: number;
  /** Where the user can raise the limit. */
  setting: string;
  /** A folder beside each skills folder, whose Markdown files are in the same list. */
  commandsFolder?: string;
  costOf(skill: ListedSkill): number;
}

/** Tests a skill by its names, the paths of its SKILL.md, and the plugins that bring it. */
export type SkillTest = (skill: { names: string[]; files: string[]; pluginIds?: string[] }) => boolean;

export interface SkillsRule {
  /** How far down it finds a skill. One that lies right in a skills folder is at 1. */
  depth: number;
  /** It goes on looking inside a skill's folder. */
  looksInsideSkills?: boolean;
  /** It looks in hidden folders too, apart from these. */
  hiddenExcept?: string[];
  /** The folder, in its own, where it unpacks the skills that it comes with. */
  shippedFolder?: string;
  /** The file, in its own folder, that names the skills that it comes with, one `name:hash` a line. */
  shippedList?: string;
  /** It keeps a skill with this mark from its model. Left out, its model may start any skill. */
  manualMark?: ManualMark;
  /** What it reads besides the folders of its `places`. A leading `~` is the user's home. */
  moreFolders?(context: SkillsContext): string[];
  /** Left out, it is not known to have one. */
  budget?(context: SkillsContext): SkillsBudget;
  /** The skills that its settings, or those of the project with this root, keep from its model or ask about. */
  switchedOff?(context: SkillsContext, project?: string): SkillTest;
}

/** The rule of an agent that states none. */
export const TOP_LEVEL_ONLY: SkillsRule = { depth: 1 };

/** A setting's number, which may be written as text. */
export function positive(value: unknown): number | undefined {
  return Number(value) > 0 ? Number(value) : undefined;
}

export function isAmong(list: string[]): SkillTest {
  const lowered = new Set(list.map((name) => name.toLowerCase()));
  return ({ names }) => names.some((name) => lowered.has(name.toLowerCase()));
}

/** For an agent whose config has `skills.disabled`, as may the same config at this path in a project. */
export function disabledInConfig(...inProject: string[]): SkillsRule["switchedOff"] {
  return ({ config, machine, listIn }, project) => {
    const files = project && inProject.length > 0 ? [config, machine.path.join(project, ...inProject)] : [config];
    return isAmong(files.flatMap((file) => listIn(file, ["skills", "disabled"])));
  };
}
