// `adopt servers`: copies agents' servers to the user's own list, and points those agents' entries at it. Nothing that was
// kept from an agent may reach it by that.
import type { Agent } from "../../agents/agent.ts";
import { knownAgents } from "../../agents/known_agents.ts";
import { locate } from "../../agents/locate.ts";
import { statOf } from "../../base/files.ts";
import { matcher } from "../../base/glob.ts";
import { formatProblem } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";
import type { Home } from "../../home/home.ts";
import { readState, type State } from "../../home/state.ts";
import { fingerprint, type ServerEntry } from "../../servers/config/definition.ts";
import { type Server, sourceOf } from "../../servers/config/inventory.ts";
import { isOwn } from "../../servers/config/own_list.ts";
import { type Action, joinPlans, type Plan, planEach } from "../plan.ts";
import { overriddenValues, ownersValues } from "../servers/portable_entry.ts";
import { overviewOf } from "../sharing/overview.ts";
import { savedSelection, usersInventory } from "../sharing/saved.ts";
import { refuseUnknown } from "../unknown_names.ts";
import { leftOut } from "./left_out.ts";
import { aliasesOf, type Copying, planCopying, planKeepingFilters } from "./copy_server.ts";
import { planFillingValues } from "./fill_values.ts";
import { type Copy, planAddingEntry, planChangingEntry } from "./point_entries.ts";

interface AdoptOptions {
  /** Only this agent's entries are changed. It is given one for a server that is named and that it lacks. */
  agent?: Agent;
  /** No agent gains a server: each still goes by `share`. */
  keepsReach?: boolean;
}

interface Adoption extends AdoptOptions, Copying {
  patterns: string[];
  /** The names in our list, with those that this plan will add. */
  taken: Set<string>;
  /** The servers in our list whose missing values this plan will store. */
  filled: Set<string>;
  /** The servers that agents borrow, by name. Another of that name would take its place. */
  borrowed: Map<string, Server>;
}

export async function planAdoptingServers(home: Home, patterns: string[], options: AdoptOptions = {}): Promise<Plan> {
  const [state, selection] = [readState(home), savedSelection(home, "servers")];
  const { servers, unreadable } = await usersInventory(home, state, selection);
  const local = (await overviewOf(home, "servers")).items.filter(({ project }) => project);
  const unread = [...unreadable.map(formatProblem), ...movedConfigs(state)];
  refuseUnknown(
    "server",
    patterns,
    [...servers.flatMap(aliasesOf), ...local.flatMap(({ aliases }) => aliases)],
    unread,
  );
  const entries = servers.flatMap(({ entries }) => entries);
  const adoption = {
    ...options,
    home,
    state,
    selection,
    patterns,
    entries,
    taken: new Set(entries.filter(isOwn).map(({ name }) => name)),
    filled: new Set<string>(),
    borrowed: new Map(servers.filter(({ shared }) => shared).map((server) => [server.origin.name, server])),
  };

  // Of two with one name, the one that is shared keeps it.
  const named = servers.flatMap((server) => byAccount(home, server))
    .filter((server) => aliasesOf(server).some(matcher(patterns)))
    .sort((a, b) => Number(!!b.shared) - Number(!!a.shared));
  const plan = await planEach(
    named.filter((server) => concernsAgent(adoption, server, named)),
    (server) => planOne(adoption, server),
  );
  // Plain `claude mcp add` writes these. In the user's list, one would reach every project.
  const locals = local.filter(({ aliases }) => aliases.some(matcher(patterns))).map(
    ({ name, aliases, path, project }) => {
      const share = `mcp-discovery share servers ${shellWord(name)}`;
      const obstacle = `is for ${project} only. Keep its entry; \`${share}\` gives it to the other agents there`;
      const isUsers = named.some((server) => aliasesOf(server).includes(name));
      return leftOut(name, path, obstacle, !isUsers && aliases.some((alias) => patterns.includes(alias)));
    },
  );
  return joinPlans([plan, ...locals, { actions: [], notes: unread }]);
}

/** A config that a variable has moved counts only once its agent is connected, as the daemon lacks that variable. */
function movedConfigs(state: State): string[] {
  return knownAgents(state).flatMap(({ agent, config }) => {
    const moved = locate(agent, state).config;
    return agent.name in state.agents || moved === config || !statOf(moved)
      ? []
      : [`${moved} was not read. Run \`mcp-discovery connect ${agent.name}\` first.`];
  });
}

/** Entries with the same words are different servers if their agents fill them in from different values. */
function byAccount(home: Home, server: Server): Server[] {
  const agents = server.entries.filter((entry) => !isOwn(entry) && entry.definition && entry.isEnabled);
  const accountOf = (entry: ServerEntry): string => fingerprint(ownersValues(home, entry));
  const accounts = Map.groupBy(agents, accountOf);
  if (accounts.size < 2) return [server];
  accounts.delete(accountOf(agents.includes(server.origin) ? server.origin : agents[0]));
  const others = [...accounts.values()];
  return [
    { ...server, entries: server.entries.filter((entry) => !others.flat().includes(entry)) },
    ...others.map((entries) => ({ origin: entries[0], entries, isSelected: false })),
  ];
}

/** With one agent named, that is a server which it has, or the one that a name means to it. */
function concernsAgent({ agent, patterns }: Adoption, server: Server, named: Server[]): boolean {
  const isIts = ({ entries }: Server): boolean => entries.some((entry) => entry.agent === agent?.name);
  const { name } = server.origin;
  const namesakes = named.filter((other) => aliasesOf(other).includes(name));
  return !agent || isIts(server) || (patterns.includes(name) && namesakes[0] === server && !namesakes.some(isIts));
}

async function planOne(adoption: Adoption, server: Server): Promise<Plan> {
  const { home, agent, patterns } = adoption;
  const { origin } = server;
  const obstacle = obstacleTo(origin) ?? otherAccount(adoption, server);
  if (obstacle) {
    const wasNamed = aliasesOf(server).some((alias) => patterns.includes(alias));
    return leftOut(origin.name, origin.files[0], obstacle, wasNamed);
  }

  const filling = adoption.filled.has(origin.name) ? undefined : planFillingValues(adoption, server);
  if (filling) adoption.filled.add(origin.name);
  const name = filling ? origin.name : takeName(adoption, server);
  const toPoint = server.entries.filter((entry) =>
    !isOwn(entry) && !entry.pointsTo && entry.isEnabled && !entry.plugin && (agent?.name ?? entry.agent) === entry.agent
  );
  const saving = filling ??
    (isOwn(origin) ? planKeepingFilters(home, server, toPoint) : planCopying(adoption, server, name));
  const copy: Copy = { name, isSaved: saving.actions.length === 0 };
  const actions = saving.actions.map((action): Action => ({
    ...action,
    async apply(context): Promise<void> {
      await action.apply(context);
      copy.isSaved = true;
    },
  }));
  const pointing = agent && !server.entries.some((entry) => entry.agent === agent.name)
    ? await planAddingEntry(adoption, copy, server, agent)
    : await planEach(toPoint, (entry) => planChangingEntry(adoption, copy, entry));
  const plan = joinPlans([{ ...saving, actions }, pointing]);
  if (plan.actions.length + plan.notes.length > 0) return plan;
  const unshared = server.isSelected
    ? ""
    : ` It is not shared: run \`mcp-discovery share servers ${shellWord(name)}\`.`;
  return { ...plan, notes: [`${name} is in ${home.root} already.${unshared}`] };
}

/** Why it cannot be adopted, as the end of a sentence that begins with its name. */
export function obstacleTo(origin: ServerEntry): string | undefined {
  if (!origin.isEnabled) return `is switched off in ${sourceOf(origin)}`;
  if (origin.plugin && origin.definition?.transport === "stdio") return `belongs to the plugin ${origin.plugin}`;
  return origin.obstacle;
}

/** Values are stored by name, so they are this server's only if it keeps its name. */
function otherAccount(adoption: Adoption, server: Server): string | undefined {
  const { origin, origin: { name, agent } } = server;
  const overridden = isTaken(adoption, server, name) || isOwn(origin) ? [] : overriddenValues(adoption.home, origin);
  if (overridden.length === 0) return undefined;
  const unset = `mcp-discovery server set ${[name, ...overridden].map(shellWord).join(" ")} --unset`;
  return `has one ${overridden.join(", ")} in ${agent} and another for the agents that borrow it. ` +
    `Make them the same, or run \`${unset}\``;
}

function isTaken({ taken, borrowed }: Adoption, server: Server, name: string): boolean {
  return taken.has(name) || (borrowed.get(name) ?? server) !== server;
}

/** Its name in our list. Where another server has its own, its agent's name goes in front. */
function takeName(adoption: Adoption, server: Server): string {
  const { origin } = server;

  let name = origin.name;
  for (let count = 1; !isOwn(origin) && isTaken(adoption, server, name); count++) {
    name = `${origin.agent}-${origin.name}${count > 1 ? `-${count}` : ""}`;
  }
  adoption.taken.add(name);
  return name;
}
