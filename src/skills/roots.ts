// The folders that hold skills, and who reads them.
import { basename, dirname, join } from "node:path";
import type { LocatedAgent } from "../agents/locate.ts";
import { Machine } from "../agents/machine.ts";
import { type Plugin, PluginFiles } from "../agents/plugins.ts";
import { AGENTS } from "../agents/registry.ts";
import {
  type SkillsBudget,
  type SkillsContext,
  type SkillsRule,
  type SkillTest,
  TOP_LEVEL_ONLY,
} from "../agents/skills_rule.ts";
import { resolveLinks } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import type { State } from "../home/state.ts";
import type { Project } from "../trust/project.ts";
import { skillsContextOf } from "./agent_settings.ts";

/** For the folders that are no one agent's. */
const ANY_DEPTH: SkillsRule = { depth: Infinity };

const WITHOUT_SETTINGS: Partial<SkillsRule> = { moreFolders: undefined, budget: undefined, switchedOff: undefined };

export interface Root {
  /** With links resolved: people often link one agent's whole folder to another's. It need not exist. */
  path: string;
  /** Every path by which it is known. */
  aliases: string[];
  /** The agent whose own folder it is, else the folder itself. */
  label: string;
  /** The plugin or extension that it belongs to. */
  plugin?: string;
  pluginId?: Plugin["id"];
  constants?: Plugin["constants"];
  /** Its owner's, and those of the other agents on this machine that read it. */
  rules: SkillsRule[];
}

export interface Reader {
  name: string;
  /** Its own first. */
  roots: Root[];
  rule: SkillsRule;
  budget?: SkillsBudget;
  isSwitchedOff?: SkillTest;
}

export interface RootMap {
  roots: Root[];
  readers: Reader[];
  /** The files in which agents may name more folders or set a budget, and the folders of their plugins. */
  configs: string[];
  problems: Problem[];
}

/** Inside a project. What an agent's config or its plugins add is the user's, and has no part here. */
export function mapProjectRoots(project: Project, state: State): RootMap {
  const agents = AGENTS.map((agent): LocatedAgent => ({
    isFound: agent.name in state.agents,
    config: "",
    agent: {
      ...agent,
      dialect: undefined,
      skills: agent.skills && { ...agent.skills, ...WITHOUT_SETTINGS },
    },
    skills: agent.projectSkills?.map((folder) => join(project.root, folder)) ?? [],
  }));
  return mapRoots(project, agents, Machine.current());
}

/** Ours comes first, and then the agents' in their order. */
export function mapRoots(home: Pick<Home, "skills">, agents: LocatedAgent[], machine: Machine): RootMap {
  const roots = new Map<string, Root>();
  const configs: string[] = [];
  const problems: Problem[] = [];

  function rootAt(alias: string, label: string, rule: SkillsRule | undefined): Root {
    const path = resolveLinks(alias);
    const root = roots.getOrInsert(path, { path, aliases: [], label, rules: [] });
    if (!root.aliases.includes(alias)) root.aliases.push(alias);
    if (rule && !root.rules.includes(rule)) root.rules.push(rule);
    return root;
  }

  function pluginRoots(located: LocatedAgent, rule: SkillsRule, { valueIn }: SkillsContext): Root[] {
    const { name, dialect: { plugins, enablesPlugin } = {} } = located.agent;
    const files = new PluginFiles();
    const installed = plugins?.(located, files) ?? [];
    configs.push(...files.paths);
    const config = enablesPlugin && installed.length > 0 ? Object(valueIn(located.config, [])) : {};
    return installed.filter((plugin) => enablesPlugin?.(plugin, config) ?? true).flatMap((plugin) => {
      const facts = { plugin: plugin.name, pluginId: plugin.id, constants: plugin.constants };
      return plugin.skills.map((folder) => Object.assign(rootAt(folder, name, rule), facts));
    });
  }

  function moreFolders({ agent, config }: LocatedAgent, context: SkillsContext): string[] {
    return (agent.skills?.moreFolders?.(context) ?? []).flatMap((written) => {
      const folder = /^~($|[/\\])/.test(written) ? machine.inHome(written.slice(1)) : written;
      if (/\$\{?\w/.test(folder)) {
        const message = `The skills in ${written} are not known here, as its variable is set only for ${agent.title}.`;
        problems.push({ file: config, message, hint: "Write the folder out in full.", severity: "warning" });
      }
      // A relative one starts wherever the agent is run, so it is a project's.
      return machine.path.isAbsolute(folder) ? [machine.path.resolve(folder)] : [];
    });
  }

  rootAt(home.skills, home.skills, ANY_DEPTH);
  const isCommon = (folder: string): boolean => basename(dirname(folder)) === ".agents";
  for (const { agent, skills: [own] } of agents) {
    if (own && !isCommon(own)) rootAt(own, agent.name, agent.skills ?? TOP_LEVEL_ONLY);
  }
  for (const folder of agents.flatMap(({ skills }) => skills).filter(isCommon)) rootAt(folder, folder, ANY_DEPTH);
  const readers = agents.filter(({ skills }) => skills.length > 0).map((located): Reader => {
    const { agent: { name, skills: rule = TOP_LEVEL_ONLY }, skills, isFound } = located;
    const context = skillsContextOf(located, machine, configs);
    const folders = [...skills, ...isFound ? moreFolders(located, context) : []];
    const own = folders.map((folder) => rootAt(folder, folder, isFound ? rule : undefined));
    if (!isFound) return { name, rule, roots: own };
    const all = [...own, ...pluginRoots(located, rule, context)];
    return { name, rule, roots: all, budget: rule.budget?.(context), isSwitchedOff: rule.switchedOff?.(context) };
  });
  return { roots: [...roots.values()], readers, configs, problems };
}
