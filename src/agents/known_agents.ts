import type { State } from "../home/state.ts";
import { locate, type LocatedAgent } from "./locate.ts";
import { Machine } from "./machine.ts";
import { AGENTS } from "./registry.ts";

/**
 * Every agent: at its recorded paths if it is connected, else at its usual ones. Variables that move an agent's files
 * are left out of it, so the daemon, which lacks them, and a command come to the same answer.
 */
export function knownAgents(state: State): LocatedAgent[] {
  const { os, userHome, variable } = Machine.current();
  const machine = new Machine(os, userHome, (name) => /^(LOCAL)?APPDATA$/.test(name) ? variable(name) : undefined);
  return AGENTS.map((agent) =>
    state.agents[agent.name] ? { agent, ...state.agents[agent.name], isFound: true } : locate(agent, state, machine)
  );
}
