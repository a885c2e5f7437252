// The user's own servers and every agent's, with those that are the same taken as one, and which of them are shared.
import { asksFor } from "../../agents/approvals.ts";
import type { ToolFilter } from "../../agents/dialect.ts";
import { readConfig } from "../../agents/config.ts";
import { statOf } from "../../base/files.ts";
import { isSameJson } from "../../base/json.ts";
import { type Problem, ProblemError } from "../../base/problem.ts";
import type { Home } from "../../home/home.ts";
import { type Selection, selects, selectsFor } from "../../home/selection.ts";
import type { ServerReference, SharedServer } from "../shared_server.ts";
import { absentEntries, type AbsentEntry } from "./absent_entries.ts";
import type { Owner } from "./declarations.ts";
import { definingProject, listingKey, type ServerEntry } from "./definition.ts";
import { readEntries } from "./entries.ts";
import { isOwn, ownListProblems } from "./own_list.ts";
import { groupSame } from "./sameness.ts";

export interface Server {
  /** The entry that others would run. */
  origin: ServerEntry;
  /** Every entry that defines this same server. */
  entries: ServerEntry[];
  /** Of our own list: the rules of agents that have no entry for it. */
  absent?: AbsentEntry[];
  isSelected: boolean;
  shared?: SharedServer;
  /** Why it is selected and yet not shared, as the end of a sentence that begins with its name. */
  withheld?: string;
}

export interface Inventory {
  servers: Server[];
  shared: SharedServer[];
  /** Configs that cannot be read. */
  unreadable: Problem[];
  problems: Problem[];
}

/** What the owners' files say. */
export interface Readings {
  /** Set if the user's own list is among them. */
  home?: Home;
  entries: ServerEntry[];
  absent: AbsentEntry[];
  /** By owner. */
  unreadable: Map<string, Problem>;
  problems: Problem[];
}

export type Rules = Pick<ServerEntry, "agent" | "isEnabled" | "filter" | "sharedFilter" | "approvals">;
type Origin = Pick<ServerEntry, "agent" | "project" | "followsShare">;

/** `previous` is what was shared until now: a name stays with the server that has it. */
export async function takeInventory(
  owners: Owner[],
  selection: Selection,
  previous: SharedServer[],
): Promise<Inventory> {
  return chooseServers(await readAll(owners), selection, previous);
}

export function chooseServers(readings: Readings, selection: Selection, previous: SharedServer[]): Inventory {
  const { entries, unreadable, problems } = readings;
  const selectionFor = (entry: Origin): Selection => selectionOfServer(selection, entry);
  // Someone may be in the middle of editing. Until the file can be read, what it said last stands.
  const kept = previous.filter(({ reference }) =>
    (unreadable.has(reference.agent) || wouldBeReplaced(reference, entries)) &&
    selects(selectionFor(reference), reference.name)
  );
  const before = new Map(previous.map((server) => [server.reference.name, server]));
  const rank = (entry: ServerEntry): number =>
    isOwn(entry) ? 0 : entry.project?.isLocal ? 1 : before.get(entry.name)?.reference.agent === entry.agent ? 2 : 3;
  entries.sort((a, b) => rank(a) - rank(b));

  const shared = new Map(kept.map((server) => [server.reference.name, server]));
  const servers = groupSame(entries, readings.home).map((same): Server => {
    // What is in local scope and in the project's files too needs no `share`.
    const choice = selectionFor(same.find(definingProject) ?? same[0]);
    const origin = originAmong(same, choice);
    const absent = readings.absent.filter(({ pointsTo }) => isOwn(origin) && pointsTo === origin.name);
    const server = { origin, entries: same, absent, isSelected: selects(choice, ...selectingNames(same)) };
    if (!server.isSelected) return server;
    const by = origin.disabledBy ? `, by ${origin.disabledBy}` : "";
    if (!origin.isEnabled) return { ...server, withheld: `is switched off in ${sourceOf(origin)}${by}` };

    const holder = shared.get(origin.name);
    if (holder && holder.reference.key === listingKey(origin)) return { ...server, shared: holder };
    const rival = entries.find(({ name, agent }) => name === origin.name && agent === holder?.reference.agent);
    // The user chose their own, and cannot make two agents read one plugin alike.
    if (rival && (isOwn(rival) || rival.project?.isLocal || (origin.plugin && origin.plugin === rival.plugin))) {
      return { ...server, withheld: `gives way to the one in ${sourceOf(rival)}` };
    }
    if (holder || origin.obstacle) {
      const withheld = origin.obstacle ?? `differs from the one of that name in ${holder!.reference.config}`;
      const advice = holder && !rival && !unreadable.has(holder.reference.agent)
        ? "That one has been removed. To share this one in its place, `unshare` the name and `share` it again."
        : "Rename one, or make them the same.";
      const hint = origin.obstacle ? undefined : advice;
      if (!isOwn(origin) && !origin.isProvided) problems.push(notShared(origin, withheld, hint));
      return { ...server, withheld };
    }
    shared.set(origin.name, shareServer(server, choice, readings, before.get(origin.name)));
    return { ...server, shared: shared.get(origin.name) };
  });
  return { servers, shared: [...shared.values()], unreadable: [...unreadable.values()], problems };
}

/**
 * Whether an agent's server has gone, and only other agents' different ones have its name. It then keeps the name: people
 * edit an entry by removing and adding it, and calls for one database must never reach another.
 */
function wouldBeReplaced(gone: ServerReference, entries: ServerEntry[]): boolean {
  const namesakes = entries.filter(({ name }) => name === gone.name);
  const isStranger = (entry: ServerEntry): boolean =>
    !isOwn(entry) && !entry.plugin && entry.agent !== gone.agent && listingKey(entry) !== gone.key;
  return !isOwn(gone) && !gone.project && namesakes.length > 0 && namesakes.every(isStranger);
}

/** The entry that others would run, of several for one server. */
function originAmong(same: ServerEntry[], choice: Selection): ServerEntry {
  const enabled = same.filter(({ isEnabled }) => isEnabled);
  const selected = enabled.find(({ name }) => selects(choice, name));
  return same.find(isOwn) ?? enabled.find(definingProject) ?? selected ?? enabled[0] ?? same[0];
}

/** The names by which the settings can select a server. One of the user's own has only the name in their list. */
function selectingNames(same: ServerEntry[]): string[] {
  return isOwn(same[0]) ? [same[0].name] : same.map(({ name }) => name);
}

/** Works out which agents get a selected server from us, and under which rules. `before` is how it was last shared. */
function shareServer(
  server: Server,
  choice: Selection,
  { entries, unreadable }: Readings,
  before: SharedServer | undefined,
): SharedServer {
  const { origin, entries: same, absent = [] } = server;
  const selectsIt = (agent?: string): boolean => selectsFor(choice, agent, ...selectingNames(same));
  const withOwnChoice = Object.keys(choice.agents ?? {});
  const gone = absent.filter(({ wasDeleted }) => wasDeleted);
  const inAgents = entries.filter((entry) => !isOwn(entry) && (same.includes(entry) || entry.name === origin.name));
  const leftOut = new Set([
    // Whoever deletes an entry does not want its server back under other names, unless they then ask for it.
    ...gone.map(({ agent }) => agent).filter((agent) => !choice.agents?.[agent]?.include.includes(origin.name)),
    ...inAgents.flatMap(({ agent, otherReaders = [] }) => [agent, ...otherReaders]),
    ...before?.owners.filter((agent) => unreadable.has(agent)) ?? [],
    ...withOwnChoice.filter((agent) => !selectsIt(agent)),
  ]);
  const rules = rulesOf(server);
  if (before) rules.push(...lastKnownRules(before, unreadable, sharedFilters(rules)));
  const onlyFor = selectsIt() ? undefined : withOwnChoice.filter((agent) => selectsIt(agent));
  const reference = { ...referenceTo(origin, rules), approvals: approvalsOf(rules), onlyFor };
  return { reference, owners: [...leftOut].sort() };
}

/** Whose rules guard a server. Switching off a named entry leaves its server with the others, so its rules count still. */
export function rulesOf({ entries, absent = [] }: Server): Rules[] {
  const guarding = entries.filter(({ isEnabled, pointsTo }) => isEnabled || pointsTo !== undefined);
  return [...guarding.map((entry) => ({ ...entry, isEnabled: true })), ...absent];
}

/** While an agent's config cannot be read, its last rules stand. Filters do not say whose they are, so all are kept. */
function lastKnownRules(
  { reference: { approvals = [], filters }, owners }: SharedServer,
  unreadable: Readings["unreadable"],
  current: ToolFilter[],
): Rules[] {
  const owner = owners.find((agent) => unreadable.has(agent));
  const lost = owner ? filters.filter((filter) => !current.some((each) => isSameJson(each, filter))) : [];
  return [
    ...approvals.filter(({ agent }) => unreadable.has(agent))
      .map(({ agent, rules }) => ({ agent, isEnabled: true, filter: [], approvals: rules })),
    ...lost.map((filter) => ({ agent: owner!, isEnabled: true, filter })),
  ];
}

/**
 * The user's own servers need no `share`, and nor do a trusted project's. A single agent may still opt out, and an
 * adopted server that has `followsShare` still needs it.
 */
export function selectionOfServer(selection: Selection, server: Origin): Selection {
  if (isOwn(server)) return server.followsShare ? selection : { ...selection, include: ["*"], exclude: [] };
  return definingProject(server) ? { ...selection, include: ["*"] } : selection;
}

/** The agent that an entry comes from, or our own file. */
export function sourceOf(entry: ServerEntry): string {
  return isOwn(entry) ? "config.json" : entry.agent;
}

export async function readAll(owners: Owner[]): Promise<Readings> {
  const entries: ServerEntry[] = [];
  const absent: AbsentEntry[] = [];
  const unreadable = new Map<string, Problem>();
  const problems: Problem[] = [];
  // Only the servers of the user's own list have named entries.
  const home = owners.find((owner) => owner.home)?.home;
  for (const owner of owners) {
    try {
      const found = await readEntries(owner);
      const own = entries.filter(isOwn).map(({ name }) => name);
      if (home) absent.push(...await absentEntries(home, owner, found, own));
      entries.push(...found);
      if (isOwn({ agent: owner.agent.name })) problems.push(...await ownListProblems(owner, found));
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      unreadable.set(owner.agent.name, { ...error.problem, hint: "Fix it. Its servers cannot start until then." });
    }
  }
  for (const owner of owners.filter(({ agent }) => !unreadable.has(agent.name))) await addAsReader(owner, entries);
  return { home, entries, absent, unreadable, problems };
}

/** An agent that starts another's servers by itself must not get them from us as well. */
async function addAsReader(owner: Owner, entries: ServerEntry[]): Promise<void> {
  const { name, dialect } = owner.agent;
  if (!dialect?.alsoLoadsServersOf || owner.project || !statOf(owner.config)) return;
  const lenders = dialect.alsoLoadsServersOf((await readConfig(owner)).value);
  for (const entry of entries.filter(({ agent, plugin, project }) => lenders.includes(agent) && !plugin && !project)) {
    entry.otherReaders = [...entry.otherReaders ?? [], name];
  }
}

/** How to run a server: a shared one, or one of our own list that only named entries use. */
export function referenceOf({ origin, entries, shared }: Server): ServerReference | undefined {
  const canRun = isOwn(origin) && origin.isEnabled && !origin.obstacle;
  return shared?.reference ?? (canRun ? referenceTo(origin, entries) : undefined);
}

function referenceTo(origin: ServerEntry, enabled: Rules[]): ServerReference {
  const { name, agent, config, project, callSeconds, followsShare } = origin;
  return {
    name,
    agent,
    config,
    project,
    key: listingKey(origin),
    filters: sharedFilters(enabled),
    callSeconds,
    followsShare,
  };
}

/** What the entries of one server hide from the agents that borrow it. */
export function sharedFilters(entries: Rules[]): ToolFilter[] {
  return entries.filter(({ isEnabled }) => isEnabled).flatMap(({ filter, sharedFilter = [] }) => [filter, sharedFilter])
    .filter((rules) => rules.some(([, isShown]) => !isShown));
}

/** The rules of each agent that asks before some of a server's tools. */
export function approvalsOf(entries: Rules[]): ServerReference["approvals"] {
  const asking = entries.filter(({ approvals }) => approvals?.some((rule) => asksFor(rule, {})));
  return asking.length > 0 ? asking.map(({ agent, approvals }) => ({ agent, rules: approvals! })) : undefined;
}

function notShared({ name, files }: ServerEntry, reason: string, hint?: string): Problem {
  return {
    file: files[0],
    message: `The server "${name}" is not shared: it ${reason}.`,
    hint: hint ?? `Add it to each agent that needs it, and run \`mcp-discovery unshare servers\` with its name.`,
  };
}
