// Brings the links in line with the skills, the settings and the connected agents.
import { join } from "node:path";
import { knownAgents } from "../agents/known_agents.ts";
import { Machine } from "../agents/machine.ts";
import { openLock, resolveLinks, statOf } from "../base/files.ts";
import { shorten } from "../base/text.ts";
import type { Home } from "../home/home.ts";
import type { Selection } from "../home/selection.ts";
import { readState, type State } from "../home/state.ts";
import type { Project } from "../trust/project.ts";
import type { WatchLists } from "../watch/interest.ts";
import { backUpSkills } from "./backups.ts";
import { filledFolder, givenFolder, withFilledCopy, writeFilledCopies } from "./filled_copies.ts";
import { findSkills, SKILL_FILE } from "./find.ts";
import { LONGEST } from "./frontmatter.ts";
import { type IndexedSkill, skillIndexPath, writeSkillIndex } from "./index_file.ts";
import { applyChanges, changesBetween, type LinkChange, ourLinks, reservedPaths } from "./links.ts";
import { type LinkPlan, planLinks } from "./plan.ts";
import { mapRoots, type Reader, type RootMap } from "./roots.ts";
import { namesOf, type Skill } from "./skill.ts";

export interface SkillsReport extends LinkPlan {
  /** The agents that are on this machine. */
  readers: Reader[];
  /** The agents' settings that were read. */
  configs: string[];
  changes: LinkChange[];
  watch: WatchLists;
}

/** Changes nothing. `changes` is what `syncSkills` would do. `named` are patterns that the user has asked to share. */
export function inspectSkills(
  home: Home,
  selection: Selection,
  state: State = readState(home),
  named: string[] = [],
): SkillsReport {
  const agents = knownAgents(state);
  const map = mapRoots(home, agents, Machine.current());
  const isFound = ({ name }: Reader): boolean => agents.some(({ agent, isFound }) => isFound && agent.name === name);
  return inspect({ ...map, readers: map.readers.filter(isFound), copies: filledFolder(home) }, selection, state, named);
}

/** The selection is read under the lock, so that a slow run cannot undo a later one. */
export function syncSkills(home: Home, currentSelection: () => Selection, named: string[] = []): SkillsReport {
  return carryOut(home, () => inspectSkills(home, currentSelection(), readState(home), named));
}

/** For the user's folders, or for one project's. */
export function inspect(
  { roots, readers, configs, problems: rootProblems, copies }: RootMap & { copies?: string },
  selection: Selection,
  state: State,
  named: string[],
  project?: Project,
): SkillsReport {
  const existing = ourLinks(state, project);
  const { sightings: found, problems, watch } = findSkills(roots, (path) => existing.has(path));
  const sightings = copies ? found.map((sighting) => withFilledCopy(sighting, copies)) : found;
  const connected = readers.filter(({ name }) => state.agents[name]);
  const reserved = reservedPaths(state, existing, project);
  const plan = planLinks({ sightings, readers, connected, selection, existing, reserved, named, isProject: !!project });
  const copied = plan.skills.flatMap(({ origin: { filled } }) => filled ? join(filled.folder, SKILL_FILE) : []);
  const read = [...copied, ...configs, ...plan.commandPaths];
  return {
    ...plan,
    readers,
    configs,
    changes: changesBetween(existing, plan.links),
    problems: [...rootProblems, ...problems, ...plan.problems],
    watch: {
      folders: [...watch.folders, ...read.filter((path) => statOf(path)?.isDirectory)],
      paths: [...watch.paths, ...read.flatMap((file) => [file, resolveLinks(file)])],
    },
  };
}

/** Looks, and makes the changes that it finds are due, while no other process may. */
export function carryOut(home: Home, look: () => SkillsReport, project?: Project): SkillsReport {
  using lock = openLock(join(home.run, "skills.lock"));
  lock.lockSync(true);
  const report = look();
  // Before any link is made through which a skill could be overwritten.
  const shared = report.skills.filter(({ isShared }) => isShared).map(({ origin }) => origin);
  const unsaved = backUpSkills(home, shared.map(({ realPath }) => realPath));
  if (!project) unsaved.push(...writeFilledCopies(filledFolder(home), shared));
  const { made, problems } = applyChanges(home, report.changes, report, project);
  const unwritten = writeSkillIndex(home, project, report.skills.map(indexed));
  return {
    ...report,
    changes: made,
    problems: [...report.problems, ...unsaved, ...problems, ...unwritten],
    watch: { ...report.watch, paths: [...report.watch.paths, skillIndexPath(home, project)] },
  };
}

function indexed(skill: Skill): IndexedSkill {
  const { name, origin, sightings, isShared, rivalledIn } = skill;
  return {
    name,
    aliases: [...new Set(namesOf(skill))],
    description: shorten(origin.description ?? "", LONGEST.description),
    folder: givenFolder(origin),
    copies: sightings.map(({ realPath }) => realPath).filter((folder) => folder !== givenFolder(origin)),
    pluginIds: sightings.flatMap(({ root }) => root.pluginId ?? []),
    isOffered: isShared && origin.isUsable && !origin.manualMarks?.length,
    needsName: !!skill.switchedOffIn,
    keptFrom: rivalledIn,
  };
}
