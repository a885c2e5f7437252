// Moves agents' skills to the home, and leaves links in their places.
import { cpSync, readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { knownAgents } from "../../agents/known_agents.ts";
import { attempt, isWithin, openLock, resolveLinks, statOf } from "../../base/files.ts";
import { matcher } from "../../base/glob.ts";
import { messageOf, ProblemError } from "../../base/problem.ts";
import type { Home } from "../../home/home.ts";
import { readState } from "../../home/state.ts";
import type { Skill } from "../../skills/skill.ts";
import { inspectSkills, syncSkills } from "../../skills/sync.ts";
import { joinPlans, type Plan } from "../plan.ts";
import { savedSelection } from "../sharing/saved.ts";
import { refuseUnknown } from "../unknown_names.ts";
import { leftOut } from "./left_out.ts";

interface Candidate {
  name: string;
  aliases: string[];
  path: string;
  destination: string;
  isAdopted: boolean;
  obstacle?: string;
}

/** Of several skills with one name, `folder` chooses the one that is in it. */
export function planAdoptingSkills(home: Home, patterns: string[], folder?: string): Plan {
  const candidates = skillCandidates(home);
  refuseUnknown("skill", patterns, candidates.flatMap(({ aliases }) => aliases));
  const named = candidates.filter(({ aliases }) => aliases.some(matcher(patterns)))
    .filter(({ path, isAdopted }) => isAdopted || path === (folder ?? path));
  const plans = [...Map.groupBy(named, ({ name }) => name).values()].flatMap((namesakes) => {
    const chosen = namesakes.find((each) => each.isAdopted) ?? namesakes.find((each) => !each.obstacle) ?? namesakes[0];
    // Unwarned, the user would delete these from their agents too.
    const notes = namesakes.filter((each) => each !== chosen).map(({ name, path, obstacle }) => {
      const reason = obstacle ? `it ${obstacle}` : `${chosen.path} has one of that name. If they differ, rename one`;
      return `${name}, in ${path}, is left out: ${reason}.`;
    });
    return [planOne(home, chosen, patterns), { actions: [], notes }];
  });
  return joinPlans(plans);
}

function planOne(
  home: Home,
  { name, aliases, path, destination, isAdopted, obstacle }: Candidate,
  patterns: string[],
): Plan {
  if (isAdopted) return { actions: [], notes: [`${name} is in ${home.root} already.`] };
  if (obstacle) return leftOut(name, path, obstacle, aliases.some((alias) => patterns.includes(alias)));
  const description = `Move the skill ${path} to ${destination}, and leave a link`;
  return { actions: [{ description, apply: () => moveSkill(home, path, destination) }] };
}

function skillCandidates(home: Home): Candidate[] {
  const state = readState(home);
  const agentsFolders = knownAgents(state).flatMap(({ skills }) => skills).map(resolveLinks);
  return inspectSkills(home, savedSelection(home, "skills"), state).skills.map((skill) => {
    const { name, origin: { path }, sightings } = skill;
    const destination = join(home.skills, basename(path));
    const isAdopted = sightings.some(({ root }) => root.path === resolveLinks(home.skills));
    const obstacle = isAdopted
      ? undefined
      : skillObstacle(skill, agentsFolders) ?? (statOf(destination) && `would replace ${destination}`);
    return { name, aliases: [name, basename(path)], path, destination, isAdopted, obstacle };
  });
}

/** Only a folder that lies among an agent's own skills is moved. Anything else is part of something larger. */
function skillObstacle(
  { origin: { root, route, path, realPath } }: Skill,
  agentsFolders: string[],
): string | undefined {
  if (root.plugin) return `belongs to the plugin ${root.plugin}`;
  if (route.outer) return `is part of the skill ${route.outer}`;
  if (statOf(join(realPath, ".git"))) return "is a git repository of its own, which a clone would lack";
  const isAgents = path === realPath && agentsFolders.some((folder) => folder !== path && isWithin(path, folder));
  if (!isAgents) return `is kept in ${realPath}, outside the agents' folders`;
  const [link] = attempt(() => relativeLinksOutOf(path)) ?? [];
  return link && `has a link that would break, ${link}`;
}

function relativeLinksOutOf(skill: string): string[] {
  return readdirSync(skill, { recursive: true, withFileTypes: true })
    .flatMap((entry) => entry.isSymbolicLink() ? [join(entry.parentPath, entry.name)] : [])
    .filter((link) => {
      const target = Deno.readLinkSync(link);
      return !isAbsolute(target) && !isWithin(join(dirname(link), target), skill);
    });
}

/** The link is not recorded as ours, so `teardown` leaves it. */
function moveSkill(home: Home, from: string, to: string): void {
  try {
    // The daemon would otherwise see the skill gone, and take its other links away.
    using lock = openLock(join(home.run, "skills.lock"));
    lock.lockSync(true);
    if (attempt(() => Deno.lstatSync(to))) throw new Error(`${to} exists`);
    Deno.mkdirSync(home.skills, { recursive: true, mode: 0o700 });
    move(from, to);
    Deno.symlinkSync(to, from, { type: Deno.build.os === "windows" ? "junction" : "dir" });
  } catch (error) {
    const hint = `Check the permissions there and in ${home.skills}. The skill is whole in one of the two.`;
    throw new ProblemError({ file: from, message: `Cannot move this skill: ${messageOf(error)}`, hint });
  }
  syncSkills(home, () => savedSelection(home, "skills"));
}

function move(from: string, to: string): void {
  try {
    Deno.renameSync(from, to);
  } catch (error) {
    if (Object(error).code !== "EXDEV") throw error;
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    Deno.removeSync(from, { recursive: true });
  }
}
