// The shared skills that one caller's model may find and read, whether or not its agent has links to them.
import { join } from "node:path";
import { knownAgents } from "../agents/known_agents.ts";
import { Machine } from "../agents/machine.ts";
import { agentNamed } from "../agents/registry.ts";
import { attempt } from "../base/files.ts";
import type { Caller } from "../home/access.ts";
import type { Home } from "../home/home.ts";
import { namesFor, selectionInProjects, selectionOf, selectsFor } from "../home/selection.ts";
import type { Settings } from "../home/settings.ts";
import { emptyState, readState } from "../home/state.ts";
import type { Project } from "../trust/project.ts";
import { skillsContextOf } from "./agent_settings.ts";
import { SKILL_FILE } from "./find.ts";
import type { IndexedSkill } from "./index_file.ts";

export interface Asker extends Caller {
  home: Home;
  /** Undefined while config.json cannot be read. */
  settings: Settings | undefined;
  /** Trusted or not: its switches only take skills away. */
  project?: Project;
}

export interface OfferedSkills {
  /** One for each name. */
  offered: IndexedSkill[];
  /** All the others. One may lie in the folder of a skill that is offered. */
  withheld: IndexedSkill[];
}

/** The settings of this moment decide, even where the daemon has not caught up with them. */
export function skillsOfferedTo(
  asker: Asker,
  { ofUser, ofProject }: Record<"ofUser" | "ofProject", IndexedSkill[]>,
): OfferedSkills {
  const { settings, agent = "", allow } = asker;
  // `--allow` names all that a client is to have.
  if (!settings || allow) return { offered: [], withheld: [] };
  const selection = selectionOf(settings, "skills");
  const projectsNames = new Set(ofProject.map(({ name }) => name));
  const selected = [
    ...ofProject.filter(({ aliases }) => selectsFor(selectionInProjects(selection), agent, ...aliases)),
    ...ofUser.filter(({ name, aliases }) => !projectsNames.has(name) && selectsFor(selection, agent, ...aliases)),
  ].filter(({ aliases, isOffered, needsName, keptFrom }) =>
    isOffered && !keptFrom.includes(agent) && (!needsName || namesFor(selection, agent, ...aliases))
  );
  const isOff = selected.length > 0 ? switchesOf(asker) : undefined;
  const offered = new Set(selected.filter((skill) => !isOff?.(skill)));
  return { offered: [...offered], withheld: [...ofProject, ...ofUser].filter((skill) => !offered.has(skill)) };
}

/** What the user has switched off in an agent must not come back to it through us. */
function switchesOf({ home, agent, project }: Asker): ((skill: IndexedSkill) => boolean) | undefined {
  const switchedOff = agentNamed(agent)?.skills?.switchedOff;
  if (!switchedOff) return undefined;
  const located = knownAgents(attempt(() => readState(home)) ?? emptyState()).find((each) =>
    each.agent.name === agent
  )!;
  const isOff = switchedOff(skillsContextOf(located, Machine.current()), project?.root);
  return ({ aliases, folder, copies, pluginIds }) =>
    isOff({ names: aliases, files: [folder, ...copies].map((each) => join(each, SKILL_FILE)), pluginIds });
}
