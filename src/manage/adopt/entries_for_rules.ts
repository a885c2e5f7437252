// An agent may have rules for a server that it has no entry for, as on a second machine, or when the server was removed
// and added again. They name its tools as an entry would, so through the shared entry the server would have no guard.
import { locate } from "../../agents/locate.ts";
import { AGENTS } from "../../agents/registry.ts";
import type { Home } from "../../home/home.ts";
import { readState, type State } from "../../home/state.ts";
import { isOwn } from "../../servers/config/own_list.ts";
import { isGivenTo } from "../../servers/shared_server.ts";
import { hasRulesFor } from "../doctor/stranded_rules.ts";
import { type Plan, planEach } from "../plan.ts";
import { usersInventory } from "../sharing/saved.ts";
import { planAdoptingServers } from "./servers.ts";

/** Gives a named entry to each connected agent that would borrow the server, and whose rules name it. */
export async function planEntriesForRules(home: Home, name: string, state: State = readState(home)): Promise<Plan> {
  const ruled = AGENTS.filter((agent) => agent.name in state.agents && hasRulesFor(locate(agent, state), name));
  if (ruled.length === 0) return { actions: [] };
  const { shared } = await usersInventory(home, state);
  const server = shared.find(({ reference }) => isOwn(reference) && reference.name === name);
  return planEach(ruled.filter((agent) => server && isGivenTo(server, agent.name)), async (agent) => {
    const { actions } = await planAdoptingServers(home, [name], { agent });
    const because = `, so that its rules for ${name} apply`;
    return { actions: actions.map((action) => ({ ...action, description: action.description + because })) };
  });
}
