// Makes an agent's servers and skills part of the home, so that they travel with it.
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { knownAgents } from "../agents/known_agents.ts";
import { attempt, isWithin, openLock, resolveLinks, statOf } from "../base/files.ts";
import { matcher } from "../base/glob.ts";
import { didYouMean } from "../base/nearest.ts";
import { messageOf, type Problem, ProblemError, UserError } from "../base/problem.ts";
import { shellWord } from "../base/text.ts";
import type { Home } from "../home/home.ts";
import type { ShareKind } from "../home/selection.ts";
import { readState } from "../home/state.ts";
import { type Server, takeInventory } from "../servers/inventory.ts";
import { isOwn, serverOwners } from "../servers/own_list.ts";
import type { Skill } from "../skills/plan.ts";
import { inspectSkills, syncSkills } from "../skills/sync.ts";
import { overviewOf, savedSelection, sharedServers } from "./overview.ts";
import { saveServer } from "./own_servers.ts";
import type { Action, Plan } from "./plan.ts";
import { portableEntry } from "./portable_entry.ts";

interface Candidate {
  name: string;
  aliases: string[];
  file: string;
  isAdopted: boolean;
  /** Why it cannot be adopted, as the end of a sentence that begins with its name. */
  obstacle?: string;
  action?: Action;
}

/** One that cannot be adopted is a problem if it was asked for by its name, and otherwise only a note. */
export async function planAdopting(home: Home, kind: ShareKind, patterns: string[]): Promise<Plan> {
  const candidates = kind === "servers"
    ? [...await serverCandidates(home), ...await localScopeCandidates(home)]
    : skillCandidates(home);
  const known = candidates.flatMap(({ aliases }) => aliases);
  const typo = patterns.find((pattern) => !/[*?]/.test(pattern) && !known.includes(pattern));
  if (typo !== undefined) {
    throw new UserError(`No agent has a ${kind.slice(0, -1)} "${typo}".${didYouMean(typo, known)}`);
  }

  const plan = { actions: [] as Action[], notes: [] as string[], problems: [] as Problem[] };
  const named = candidates.filter(({ aliases }) => aliases.some(matcher(patterns)));
  for (const [name, namesakes] of Map.groupBy(named, (candidate) => candidate.name)) {
    const chosen = namesakes.find((each) => each.isAdopted) ?? namesakes.find((each) => !each.obstacle) ?? namesakes[0];
    const { file, obstacle, action, aliases, isAdopted } = chosen;
    if (isAdopted) plan.notes.push(`${name} is in ${home.root} already.`);
    else if (action && !obstacle) plan.actions.push(action);
    else if (aliases.some((alias) => patterns.includes(alias))) {
      plan.problems.push({ file, message: `Cannot adopt ${name}: it ${obstacle}.`, hint: "It was left as it is." });
    } else plan.notes.push(`${name} is left out: it ${obstacle}.`);

    // Unwarned, the user would delete these from their agents too.
    for (const other of namesakes.filter((each) => each !== chosen)) {
      const reason = other.obstacle
        ? `it ${other.obstacle}`
        : `${file} has one of that name. If they differ, rename one`;
      plan.notes.push(`${name}, in ${other.file}, is left out: ${reason}.`);
    }
  }
  return plan;
}

/** Of two with one name, the one that is shared comes first. */
async function serverCandidates(home: Home): Promise<Candidate[]> {
  const owners = serverOwners(home, readState(home));
  const { servers } = await takeInventory(owners, savedSelection(home, "servers"), sharedServers(home));
  return servers.toSorted((a, b) => Number(!!b.shared) - Number(!!a.shared)).map((server) => {
    const { origin: { name, agent, files: [file] }, entries } = server;
    const apply = (): void => void saveServer(home, name, (keepSecret) => portableEntry(home, server, keepSecret));
    return {
      name,
      aliases: entries.map((entry) => entry.name),
      file,
      isAdopted: isOwn(server.origin),
      obstacle: serverObstacle(server),
      action: { description: `Copy the server ${name} of ${agent} to ${home.config}, with any secrets in .env`, apply },
    };
  });
}

/** Plain `claude mcp add` writes these. In the user's list, one would reach every project. */
async function localScopeCandidates(home: Home): Promise<Candidate[]> {
  const { items } = await overviewOf(home, "servers");
  return items.filter(({ project }) => project).map(({ name, aliases, path, project }) => {
    const share = `mcp-discovery share servers ${shellWord(name)}`;
    const obstacle = `is for ${project} only. Keep its entry; \`${share}\` gives it to the other agents there`;
    return { name, aliases, file: path, isAdopted: false, obstacle };
  });
}

function serverObstacle({ origin: { obstacle, isEnabled, agent, plugin, definition } }: Server): string | undefined {
  if (!isEnabled) return `is switched off in ${agent}`;
  return plugin && definition?.transport === "stdio" ? `belongs to the plugin ${plugin}` : obstacle;
}

function skillCandidates(home: Home): Candidate[] {
  const state = readState(home);
  const agentsFolders = knownAgents(state).flatMap(({ skills }) => skills).map(resolveLinks);
  return inspectSkills(home, savedSelection(home, "skills"), state).skills.map((skill) => {
    const { name, origin: { path }, sightings } = skill;
    const destination = join(home.skills, basename(path));
    return {
      name,
      aliases: [name, basename(path)],
      file: path,
      isAdopted: sightings.some(({ root }) => root.path === resolveLinks(home.skills)),
      obstacle: skillObstacle(skill, agentsFolders) ?? (statOf(destination) && `would replace ${destination}`),
      action: {
        description: `Move the skill ${path} to ${destination}, and leave a link`,
        apply: () => moveSkill(home, path, destination),
      },
    };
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
  return isAgents ? undefined : `is kept in ${realPath}, outside the agents' folders`;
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
