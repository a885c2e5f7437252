// Which agents have each server, and how it is doing.
import { isAbsolute } from "node:path";
import { knownAgents } from "../../agents/known_agents.ts";
import { statOf } from "../../base/files.ts";
import { ToolEnvironment } from "../../home/environment.ts";
import type { Home } from "../../home/home.ts";
import type { Selection } from "../../home/selection.ts";
import { readState, type State } from "../../home/state.ts";
import { findExecutable } from "../../install/executables.ts";
import { NEEDS_SIGN_IN } from "../../servers/client/oauth/faults.ts";
import { listingKey, type ServerEntry } from "../../servers/config/definition.ts";
import { type Inventory, type Server, sharedFilters, sourceOf } from "../../servers/config/inventory.ts";
import { isOwn } from "../../servers/config/own_list.ts";
import { readLocalScopes } from "../../servers/config/project_owners.ts";
import { summaryOf } from "../../servers/config/summary.ts";
import { listingProblems, readListing } from "../../servers/listing/listings.ts";
import { isGivenTo, offeredTools } from "../../servers/shared_server.ts";
import { Project } from "../../trust/project.ts";
import { isSignedIn, signedInUser } from "../servers/sign_in_state.ts";
import type { Item, Overview } from "./item.ts";
import { projectInventory, savedSettings, usersInventory } from "./saved.ts";

const INSTALL_HINT = "Install it, or give its full path.";

export async function serversOverview(home: Home, selection: Selection, state: State): Promise<Overview> {
  const users = describeInventory(home, state, await usersInventory(home, state, selection));
  // `share` decides on local scopes too, from any folder.
  for (const root of Object.keys(await readLocalScopes(state)).filter(statOf)) {
    const { servers } = await projectInventory(home, new Project(root), state, selection);
    const local = servers.filter(({ origin }) => origin.project!.isLocal);
    users.items.push(...serverItems(home, state, local));
  }
  return users;
}

export async function projectServersOverview(home: Home, project: Project): Promise<Overview> {
  return describeInventory(home, readState(home), await projectInventory(home, project));
}

function describeInventory(home: Home, state: State, { servers, unreadable, problems }: Inventory): Overview {
  const items = serverItems(home, state, servers);
  return { items, problems: [...unreadable, ...problems], faults: items.flatMap((item) => item.problems!) };
}

function serverItems(home: Home, state: State, servers: Server[]): Item[] {
  const namesakes = Map.groupBy(servers.flatMap(({ entries }) => entries), ({ name }) => name);
  // Several agents read a project's .mcp.json, and most of them are not on this machine.
  const owners = new Set(servers.flatMap(({ entries }) => entries.map(({ agent }) => agent)));
  const agents = knownAgents(state).flatMap(({ agent: { name }, isFound }) => isFound || owners.has(name) ? name : []);
  return servers.flatMap((server) => serverItem(home, state, agents, server, namesakes.get(server.origin.name)!));
}

/** None if it turned out to be this program. */
function serverItem(
  home: Home,
  state: State,
  agents: string[],
  { origin, entries, isSelected, shared, withheld }: Server,
  namesakes: ServerEntry[],
): Item[] {
  const listing = readListing(home, listingKey(origin));
  if (listing?.isSelf) return [];
  const toolIds = shared && listing && offeredTools(shared.reference, listing.tools).map(({ id }) => id);
  const hasIt = (agent: string): boolean =>
    entries.some((entry) => isLoadedBy(entry, agent) && entry.isEnabled) ||
    (!!toolIds?.length && agent in state.agents && isGivenTo(shared!, agent));
  const fault = shared && listing?.fault;
  const remote = origin.definition?.transport === "stdio" ? undefined : origin.definition;
  const signedIn = isSignedIn(home, origin);
  const namedIn = entries.filter(({ pointsTo }) => pointsTo).map(({ agent }) => agent);
  const isInUse = origin.isEnabled && (shared || namedIn.length > 0);
  // Any other fault comes from a start, which would have named the program.
  const program = isInUse && (!fault || fault.needs) ? missingProgram(home, origin) : undefined;
  const lack = program && `needs the program ${program}, which was not found`;
  return [{
    name: origin.name,
    // Settings know one of the user's own by that name alone.
    aliases: isOwn(origin) ? [origin.name] : entries.map(({ name }) => name),
    source: sourceOf(origin),
    path: origin.config,
    plugin: origin.plugin,
    project: origin.project?.root,
    isSelected,
    isWithheld: !!withheld,
    isOwn: isOwn(origin),
    followsShare: origin.followsShare,
    namedIn,
    isShared: !!shared && !(fault && !toolIds?.length),
    agents: agents.filter(hasIt),
    keptBy: agents.filter((name) => [...entries, ...namesakes].some((entry) => isLoadedBy(entry, name))),
    notGivenTo: shared?.owners,
    note: withheld ?? fault?.summary ?? fault?.reason.split("\n")[0] ?? lack,
    toolIds,
    hidden: toolIds && listing && toolIds.length < listing.tools.length
      ? { tools: listing.tools.length - toolIds.length, by: entries.filter(hidesTools).map(sourceOf) }
      : undefined,
    prompts: listing?.offer?.prompts.length,
    resources: listing?.offer?.resources.length,
    runs: origin.definition && summaryOf(origin.definition),
    isRemote: !!remote,
    mayNeedSignIn: remote && !listing && !signedIn && Object.keys(remote.headers).length === 0,
    isSignedIn: signedIn,
    signedInAs: signedIn ? signedInUser(home, origin) : undefined,
    needsSignIn: signedIn === false || fault?.code === NEEDS_SIGN_IN,
    problems: [
      ...shared && listing ? listingProblems(shared.reference, listing) : [],
      ...lack ? [{ file: origin.config, message: `The server "${origin.name}" ${lack}.`, hint: INSTALL_HINT }] : [],
    ],
  }];
}

function hidesTools(entry: ServerEntry): boolean {
  return sharedFilters([entry]).length > 0;
}

function isLoadedBy({ agent, otherReaders = [] }: ServerEntry, name: string): boolean {
  return agent === name || otherReaders.includes(name);
}

/** What a server offers is remembered, so nothing else would say that its program has been uninstalled since. */
function missingProgram(home: Home, { definition }: ServerEntry): string | undefined {
  if (definition?.transport !== "stdio" || "PATH" in definition.env || Deno.build.os === "windows") return undefined;
  const [program, ...rest] = definition.command;
  if (typeof program !== "string" || rest.length > 0) return undefined;
  if (program.includes("/")) return isAbsolute(program) && !statOf(program) ? program : undefined;
  // An agent that is started from this shell has this shell's PATH, with any virtual environment.
  const paths = [new ToolEnvironment(home).read(savedSettings(home)).variables.PATH, Deno.env.get("PATH")];
  return paths.some((path) => findExecutable(program, path)) ? undefined : program;
}
