// Finds an agent's rules, hooks and subagents that name a server whose entry it no longer has. Through our shared entry
// that server's tools have other names, so the agent applies none of them.
import { extname, join } from "node:path";
import type { LocatedAgent } from "../../agents/locate.ts";
import { readBoundedText } from "../../base/file_cache.ts";
import { namesIn, statOf } from "../../base/files.ts";
import { oneLine, plural } from "../../base/text.ts";
import { readDeclarations } from "../../servers/config/declarations.ts";
import { isOwn } from "../../servers/config/own_list.ts";
import { projectOwners } from "../../servers/config/project_owners.ts";
import { isGivenTo, isUpstream, serverOf } from "../../servers/shared_server.ts";
import { findProject, type Project } from "../../trust/project.ts";
import { obstacleTo } from "../adopt/servers.ts";
import { usersInventory } from "../sharing/saved.ts";
import { type DoctorContext, failed, ok, ownCommand, type Verdict, warning } from "./check.ts";

const PLACES_SHOWN = 5;
const FOLDER_DEPTH = 3;
const RULE_FILES = [".md", ".toml", ".json"];

interface Line {
  place: string;
  text: string;
}

export async function checkStrandedRules(context: DoctorContext, located: LocatedAgent): Promise<Verdict> {
  const { home, daemon, folder } = context;
  const { agent } = located;
  const { toolRules } = agent;
  if (!toolRules) return ok("Its rules are not read");
  const servers = daemon.catalog().sources.filter(isUpstream).map(serverOf)
    .filter((server) => isGivenTo(server, agent.name)).map(({ reference }) => reference.name);

  const project = folder === undefined ? undefined : findProject(folder, home);
  const usersLines = linesIn(toolRules.files(located));
  const projectsLines = project ? linesIn(toolRules.projectFiles.map((file) => join(project.root, file))) : [];
  const projectsServers = project ? await serversInProject(context, located, project) : [];
  const stranded = servers.map((name) => {
    // A project's rules may be about its own server of the same name.
    const lines = projectsServers.includes(name) ? usersLines : [...usersLines, ...projectsLines];
    return { name, mentions: mentionsIn(lines, toolRules.mention(name)) };
  }).filter(({ mentions }) => mentions.length > 0);
  if (stranded.length === 0) return ok("None names a server that it has only through us");

  const obstacles = await obstaclesToEntries(context);
  const details = stranded.flatMap(({ name, mentions }) => [
    obstacles.has(name)
      ? `${agent.title} can have "${name}" only through our shared entry, as it ${obstacles.get(name)}. ` +
        "Your own hooks and rules that deny or ask still guard it, and the rest of these have no effect:"
      : `${agent.title} has "${name}" only through our shared entry, so it does not apply what names that server:`,
    ...mentions.slice(0, PLACES_SHOWN).map((mention) => `  ${mention}`),
    ...mentions.length > PLACES_SHOWN ? [`  and ${plural(mentions.length - PLACES_SHOWN, "more line")}`] : [],
  ]).join("\n");
  const names = stranded.map(({ name }) => name).filter((name) => !obstacles.has(name));
  if (names.length === 0) return warning(details);
  return failed(details, ownCommand(home, "adopt", "servers", ...names, "--agent", agent.name));
}

/** The servers in the user's list to which `adopt` cannot give a named entry, such as a package's programs, and why. */
async function obstaclesToEntries({ home, state }: DoctorContext): Promise<Map<string, string>> {
  const { servers } = await usersInventory(home, state);
  return new Map(servers.flatMap(({ origin }) => {
    const obstacle = isOwn(origin) && obstacleTo(origin);
    return obstacle ? [[origin.name, obstacle]] : [];
  }));
}

/** Whether the user's own rules, hooks or subagents for an agent name a server. */
export function hasRulesFor(located: LocatedAgent, server: string): boolean {
  const { toolRules } = located.agent;
  return !!toolRules && mentionsIn(linesIn(toolRules.files(located)), toolRules.mention(server)).length > 0;
}

/** Gives only the name that was found, as the rest of a line may hold a secret. */
function mentionsIn(lines: Line[], mention: RegExp): string[] {
  return lines.flatMap(({ place, text }) => {
    const found = mention.exec(text)?.[0];
    return found ? [oneLine(`${place}: ${found}`)] : [];
  });
}

async function serversInProject(
  { home, state }: DoctorContext,
  { agent }: LocatedAgent,
  project: Project,
): Promise<string[]> {
  const owners = projectOwners(home, state, project)
    .filter((owner) => owner.agent.name === agent.name || owner.otherReaders?.includes(agent.name));
  const declarations = await Promise.all(owners.map((owner) => readDeclarations(owner).catch(() => [])));
  return declarations.flat().map(({ name }) => name);
}

/** Without the lines that are comments. */
function linesIn(paths: string[]): Line[] {
  return [...new Set(paths.flatMap((path) => filesAt(path, FOLDER_DEPTH)))].flatMap((file) =>
    (readBoundedText(file) ?? "").split("\n")
      .map((text, index) => ({ place: `${file}:${index + 1}`, text }))
      .filter(({ text }) => !/^\s*(#|\/\/)/.test(text))
  );
}

function filesAt(path: string, depth: number): string[] {
  if (statOf(path)?.isDirectory) {
    return depth === 0 ? [] : namesIn(path).sort().flatMap((name) => filesAt(join(path, name), depth - 1));
  }
  return depth === FOLDER_DEPTH || RULE_FILES.includes(extname(path)) ? [path] : [];
}
