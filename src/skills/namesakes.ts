// Several folders may hold skills of one name. This finds which are the same skill, and which one keeps the name.
import { join } from "node:path";
import type { Problem } from "../base/problem.ts";
import { pluginsOfSkill } from "../home/package_record.ts";
import { type Selection, selects } from "../home/selection.ts";
import { areCopies } from "./compare.ts";
import { givenFolder } from "./filled_copies.ts";
import { type Sighting, SKILL_FILE } from "./find.ts";
import type { Reader } from "./roots.ts";
import { namesOf, sees, type Skill, sortedNames } from "./skill.ts";

/** A selected skill that holds its name, and the different skills of that name. */
export interface Choice {
  holder: Skill;
  rivals: Skill[];
}

/** Tells the skills apart, and gives each selected name to one of them. `linked` are the folders that our links lead to. */
export function choose(
  sightings: Sighting[],
  readers: Reader[],
  selection: Selection,
  linked: Set<string>,
): { skills: Skill[]; choices: Choice[] } {
  const byFolder = new Map<string | undefined, Skill>();
  const choices: Choice[] = [];
  for (const namesakes of groupByName(sightings)) {
    // The one that agents have been given keeps the name.
    const rank = (each: Sighting): number =>
      each.isShipped ? 4 : linked.has(givenFolder(each)) ? 0 : each.root.plugin ? 3 : each.isUsable ? 1 : 2;
    const skills = distinguish(namesakes.toSorted((a, b) => rank(a) - rank(b)));
    const [holder, ...rivals] = skills;
    for (const skill of skills) if (!skill.origin.isShipped) byFolder.set(skill.origin.realPath, skill);
    if (holder.origin.isShipped || !selects(selection, ...namesOf(holder))) continue;

    holder.outer = byFolder.get(holder.origin.route.outer);
    const confusable = rivals.filter(({ origin }) =>
      [undefined, holder.origin.root.plugin].includes(origin.root.plugin)
    );
    // An agent that has installed the same plugin itself has the skill, perhaps in another version.
    const plugins = pluginsOfSkill(holder.origin.realPath);
    holder.rivalledIn = sortedNames(readers.filter((reader) =>
      confusable.some((rival) => sees(reader, rival)) ||
      reader.roots.some(({ plugin }) => plugin && plugins.includes(plugin))
    ));
    const owner = readers.find(({ name }) => name === holder.origin.root.label);
    const files = [join(holder.origin.realPath, SKILL_FILE)];
    if (owner?.isSwitchedOff?.({ names: namesOf(holder), files })) holder.switchedOffIn = owner.name;
    choices.push({ holder, rivals });
  }
  return { skills: [...byFolder.values()], choices };
}

/** A folder is one skill under one name, whatever other links call it. */
function groupByName(sightings: Sighting[]): Sighting[][] {
  const folders = [...Map.groupBy(sightings, ({ realPath }) => realPath).values()];
  // The folder itself goes before links to it.
  const placed = folders.map((same) => same.toSorted((a, b) => Number(isLink(a)) - Number(isLink(b))));
  return [...Map.groupBy(placed, ([{ name }]) => name.normalize()).values()].map((same) => same.flat());
}

function isLink({ path, realPath }: Sighting): boolean {
  return path !== realPath;
}

function distinguish(namesakes: Sighting[]): Skill[] {
  const skills: Skill[] = [];
  for (const sighting of namesakes) {
    const { realPath } = sighting;
    const same = skills.find(({ sightings }) => sightings.some((known) => known.realPath === realPath)) ??
      skills.find(({ origin }) => areCopies(origin.realPath, realPath));
    const undecided = { linkedInto: [], leftOutOf: [], rivalledIn: [], isShared: false };
    if (same) same.sightings.push(sighting);
    else skills.push({ name: sighting.name, origin: sighting, sightings: [sighting], ...undecided });
  }
  return skills;
}

export function clash({ name, origin: rival }: Skill, { origin: holder }: Skill): Problem {
  const [file, other] = rival.isShipped
    ? [holder.path, `a different one that comes with ${rival.root.label}, which keeps its own`]
    : [rival.path, `a different one, ${holder.path}, which comes first for sharing`];
  return {
    file: join(file, SKILL_FILE),
    message: `The skill "${name}" has the same name as ${other}.`,
    hint: rival.isShipped ? "Rename it to give it to that agent too." : "Both stay as they are. Rename or delete one.",
    severity: "warning",
  };
}
