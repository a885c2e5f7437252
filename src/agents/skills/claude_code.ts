// Claude Code's list of skills, as measured in the requests of version 2.1.358.
import { dirname, join } from "node:path";
import { matcher } from "../../base/glob.ts";
import type { AgentPaths } from "../../home/state.ts";
import { entriesOf } from "../dialect.ts";
import { positive, type SkillsBudget, type SkillsContext, type SkillsRule } from "../skills_rule.ts";

/** Those up to 4.6 have more characters to a token, and a smaller window unless `[1m]` follows their name. */
const OLDER_MODEL = /claude-(3|[a-z]+-4(?!-[7-9]))/;
/** The skills that it comes with took 6,500 with an API key. An account may bring a few more. */
const BUILT_IN = 7000;
const LONGEST_DESCRIPTION = 1536;

/** From a project's root. The later wins. */
export const PROJECT_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];

export const claudeCodeSkills: SkillsRule = {
  depth: 1,
  manualMark: "disable-model-invocation: true",
  budget,
  switchedOff(context, project) {
    const { valueIn, listIn } = context;
    const inProject = project ? PROJECT_SETTINGS.map((file) => join(project, file)) : [];
    const files = [settingsOf(context), ...inProject];
    const overrides = new Map(files.flatMap((file) => entriesOf(valueIn(file, ["skillOverrides"]))));
    const plugins = new Map(inProject.flatMap((file) => entriesOf(valueIn(file, ["enabledPlugins"]))));
    const rules = files.flatMap((file) => ["deny", "ask"].flatMap((list) => listIn(file, ["permissions", list])));
    // `Skill(deploy *)` and `Skill(deploy:*)` are about any arguments, and `Skill` alone is about every skill.
    const isGuarded = matcher(rules.flatMap((rule) => {
      const found = /^Skill(?:\(\/?(.*?)(?:[ :]\*)?\))?$/.exec(rule);
      return found ? found[1] || "*" : [];
    }));
    return ({ names, pluginIds = [] }) =>
      pluginIds.some((id) => plugins.get(id) === false) ||
      names.some((name) => isGuarded(name) || ["off", "user-invocable-only"].includes(String(overrides.get(name))));
  },
};

export function settingsOf({ skills }: AgentPaths): string {
  return join(dirname(skills[0]), "settings.json");
}

function budget(context: SkillsContext): SkillsBudget {
  const setting = (...path: string[]): unknown => context.valueIn(settingsOf(context), path);
  const model = String(setting("env", "ANTHROPIC_MODEL") ?? setting("model")).toLowerCase();
  const isOlder = OLDER_MODEL.test(model);
  const isSmall = (isOlder && !model.includes("[1m]")) ||
    /^(1|true|yes|on)$/i.test(String(setting("env", "CLAUDE_CODE_DISABLE_1M_CONTEXT")));
  const window = (isSmall ? 200_000 : 1_000_000) * (isOlder ? 4 : 3);
  const longest = positive(setting("skillListingMaxDescChars")) ?? LONGEST_DESCRIPTION;
  return {
    unit: "characters",
    limit: positive(setting("env", "SLASH_COMMAND_TOOL_CHAR_BUDGET")) ??
      Math.floor(window * (positive(setting("skillListingBudgetFraction")) ?? 0.01)),
    builtIn: BUILT_IN,
    setting: `skillListingBudgetFraction in ${settingsOf(context)}`,
    commandsFolder: "commands",
    costOf({ name, description, whenToUse }) {
      const line = `- ${name}: ${(whenToUse ? `${description} - ${whenToUse}` : description).slice(0, longest)}\n`;
      // Wide scripts count double, in case it measures columns.
      return line.length + (line.match(/[\u2e80-\ud7a3\uff00-\uff60]/g)?.length ?? 0);
    },
  };
}
