// `server export`: our servers as entries that work in an agent without us.
import type { Agent } from "../../agents/agent.ts";
import { locate } from "../../agents/locate.ts";
import { agentNamed } from "../../agents/registry.ts";
import { matcher } from "../../base/glob.ts";
import type { JsonObject } from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { ProblemError, UserError } from "../../base/problem.ts";
import type { Home } from "../../home/home.ts";
import { readState, type State } from "../../home/state.ts";
import { readDeclarations } from "../../servers/config/declarations.ts";
import type { Server } from "../../servers/config/inventory.ts";
import { isOwn } from "../../servers/config/own_list.ts";
import { isGivenTo } from "../../servers/shared_server.ts";
import { joinPlans, type Plan, planEach } from "../plan.ts";
import { usersInventory } from "../sharing/saved.ts";
import { findTypo } from "../unknown_names.ts";
import { type DialectEntry, inDialect, withLimits } from "./dialect_entry.ts";
import { describeFile, namedEntriesOf, newEntryIn, type PlacedEntry, setEntry } from "./entries.ts";
import { planGivingBack } from "./give_back.ts";
import { allFilters, guardsLeftBehind, switchedTools } from "./guards.ts";

/** The spelling that most clients take, for entries that are only printed. */
const COMMON_DIALECT = "claude-code";

/** `pointedAt` are names that an agent's entries have for servers, which may have gone. */
async function ownServers(home: Home, state: State, patterns: string[], pointedAt: string[] = []): Promise<Server[]> {
  const { servers } = await usersInventory(home, state);
  const own = servers.filter(({ origin }) => isOwn(origin) && origin.definition);
  const names = own.map(({ origin }) => origin.name);
  const typo = findTypo(patterns, [...names, ...pointedAt]);
  if (typo !== undefined) {
    throw new UserError(`There is no server "${typo}" in ${home.config}.${didYouMean(typo, names)}`);
  }
  return own.filter(({ origin: { name, isEnabled } }) =>
    patterns.includes(name) || (isEnabled && matcher(patterns)(name))
  );
}

function exported(home: Home, server: Server, placed: PlacedEntry): DialectEntry {
  const { origin } = server;
  return withLimits(
    placed,
    inDialect(home, origin, placed),
    allFilters(home, server, placed.agent),
    origin.callSeconds,
  );
}

/** For printing. The entries hold the servers' secrets. */
export async function exportedEntries(
  home: Home,
  patterns: string[],
): Promise<{ mcpServers: JsonObject; notes: string[] }> {
  const file = { agent: { ...agentNamed(COMMON_DIALECT)!, name: "", title: "your agent" }, config: home.config };
  const all = (await ownServers(home, readState(home), patterns))
    .map((server) => ({ name: server.origin.name, ...exported(home, server, newEntryIn(file, server.origin.name)) }));
  return {
    mcpServers: Object.fromEntries(all.map(({ name, entry }) => [name, entry])),
    notes: all.flatMap(({ notes }) => notes),
  };
}

/** A named entry is given back. An entry that is the agent's own is never overwritten. */
export async function planExporting(home: Home, patterns: string[], agent: Agent): Promise<Plan> {
  const state = readState(home);
  const [file, named] = [locate(agent, state), await namedEntriesOf(home, agent, state)];
  const taken = new Set((await readDeclarations(file)).map(({ name }) => name));
  const pointedAt = named.map(({ server }) => server);
  const others = (await ownServers(home, state, patterns, pointedAt)).filter(({ origin }) =>
    !pointedAt.includes(origin.name)
  );
  const returning = named.filter(({ server }) => matcher(patterns)(server));
  const writing = await planEach(others, (server): Plan => {
    const { name } = server.origin;
    const own = server.entries.find((entry) => entry.agent === agent.name);
    if (own) {
      return {
        actions: [],
        notes: [`${agent.title} has its own entry for ${name} already${own.name === name ? "" : `, as ${own.name}`}.`],
      };
    }
    if (taken.has(name) && patterns.includes(name)) {
      throw new ProblemError({
        file: file.config,
        message: `${agent.title} has another server named "${name}".`,
        hint: "Rename that one, and try again.",
      });
    }
    if (taken.has(name)) {
      return { actions: [], notes: [`${name} is left out: ${agent.title} has another of that name.`] };
    }
    const unguarded = guardsLeftBehind(home, server, agent, switchedTools(home, server.origin, agent).asked);
    const isGiven = server.shared && isGivenTo(server.shared, agent.name);
    const objection = isGiven ? unguarded : `${name} is not shared with ${agent.title}.`;
    if (objection && !patterns.includes(name)) {
      return { actions: [], notes: [`${objection} It is left out. To export it all the same, name it.`] };
    }
    const fresh = newEntryIn(file, name);
    const { entry, notes, getsSecret } = exported(home, server, fresh);
    const placed = { ...fresh, getsSecret };
    const description = `Write the server ${name}, with its values, for ${agent.title} in ${describeFile(placed)}`;
    return {
      actions: [{ description, apply: () => setEntry(home, placed, entry) }],
      notes: notes.concat(unguarded ?? []),
    };
  });
  return joinPlans([await planGivingBack(home, returning), writing]);
}
