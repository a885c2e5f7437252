// Brings the links in line with the skills, the settings and the connected agents.
import { join } from "node:path";
import { knownAgents } from "../agents/known_agents.ts";
import { openLock } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import type { Selection } from "../home/selection.ts";
import { readState, type State } from "../home/state.ts";
import { type Findings, findSkills } from "./find.ts";
import { applyChanges, changesBetween, type LinkChange, ourLinks } from "./links.ts";
import { planLinks, type Skill } from "./plan.ts";
import { mapRoots, type Reader } from "./roots.ts";

export interface SkillsReport {
  skills: Skill[];
  /** The agents that are on this machine. */
  readers: Reader[];
  changes: LinkChange[];
  problems: Problem[];
  watch: Findings["watch"];
}

/** Changes nothing. `changes` is what `syncSkills` would do. */
export function inspectSkills(home: Home, selection: Selection, state: State = readState(home)): SkillsReport {
  const agents = knownAgents(state);
  const { roots, readers } = mapRoots(home, agents);
  const existing = ourLinks(state);
  const { sightings, problems, watch } = findSkills(roots, (path) => existing.has(path));
  const connected = readers.filter(({ name }) => state.agents[name]);
  const plan = planLinks({ sightings, connected, selection, existing });
  return {
    skills: plan.skills,
    readers: readers.filter(({ name }) => agents.some(({ agent, isFound }) => isFound && agent.name === name)),
    changes: changesBetween(existing, plan.links),
    problems: [...problems, ...plan.problems],
    watch,
  };
}

/** The selection is read under the lock, so that a slow run cannot undo a later one. */
export function syncSkills(home: Home, currentSelection: () => Selection): SkillsReport {
  using lock = openLock(join(home.run, "skills.lock"));
  lock.lockSync(true);
  const report = inspectSkills(home, currentSelection());
  const { made, problems } = applyChanges(home, report.changes);
  return { ...report, changes: made, problems: [...report.problems, ...problems] };
}
