// Codex's list of skills, after codex-rs/ext/skills/src/render.rs, and as measured in the requests of version 0.177.3.
import { join } from "node:path";
import { realPathOf } from "../../base/files.ts";
import { isObject } from "../../base/json.ts";
import { byteLength } from "../../base/text.ts";
import { positive, type SkillsBudget, type SkillsContext, type SkillsRule } from "../skills_rule.ts";

/** The smallest among its own models, and what it assumes of one that it does not know. */
const USUAL_WINDOW = 272_000;
const MOST_CONFIGURED = 10_000;
/** The skills that it comes with took 430. The rest is for its table of folders. */
const BUILT_IN = 600;
const LONGEST_DESCRIPTION = 1024;

export const codexSkills: SkillsRule = {
  depth: 6,
  looksInsideSkills: true,
  shippedFolder: ".system",
  manualMark: "allow_implicit_invocation: false",
  budget,
  switchedOff({ config, valueIn }, project) {
    const isOffInProject = (id: string): boolean =>
      !!project && valueIn(join(project, ".codex", "config.toml"), ["plugins", id, "enabled"]) === false;
    const rules = [valueIn(config, ["skills", "config"])].flat().filter(isObject)
      .map(({ name, path, enabled }) => ({ name, enabled, file: typeof path === "string" && realPathOf(path) }));
    return ({ names, files, pluginIds = [] }) => {
      if (pluginIds.some(isOffInProject)) return true;
      const real = rules.length > 0 ? files.map(realPathOf) : [];
      return rules.findLast(({ name, file }) => file ? real.includes(file) : names.some((each) => each === name))
        ?.enabled === false;
    };
  },
};

function budget({ config, valueIn }: SkillsContext): SkillsBudget {
  const configured = positive(valueIn(config, ["skills", "max_context_tokens"]));
  // It cuts a larger setting down to what the model has.
  const window = Math.min(positive(valueIn(config, ["model_context_window"])) ?? Infinity, USUAL_WINDOW);
  // Version 0.177 leaves descriptions out by default, but earlier ones list them, and the config does not say which runs.
  const isBrief = valueIn(config, ["features", "omit_skill_descriptions"]) === true;
  return {
    unit: "tokens",
    limit: configured ? Math.min(configured, MOST_CONFIGURED) : Math.floor(window * 0.02),
    builtIn: BUILT_IN,
    setting: `skills.max_context_tokens in ${config}`,
    costOf({ name, description, path }) {
      const text = isBrief ? "" : [...description].slice(0, LONGEST_DESCRIPTION).join("");
      return Math.ceil(byteLength(`- ${name}: ${text} (file: r10/${path}/SKILL.md)\n`) / 4);
    },
  };
}
