import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Agent } from "../../agents/agent.ts";
import {
  configsOf,
  connect,
  disconnect,
  hasEntry,
  inspect,
  profilesOf,
  quitAdvice,
  serveCommand,
  writeEntry,
} from "../../agents/connection.ts";
import type { LocatedAgent } from "../../agents/locate.ts";
import { AGENTS } from "../../agents/registry.ts";
import { statOf } from "../../base/files.ts";
import { ProblemError } from "../../base/problem.ts";
import type { Home } from "../../home/home.ts";
import { readState, type State } from "../../home/state.ts";
import { keepProgram, keptProgramFolder } from "../../install/program.ts";
import { readableNamedEntries } from "../moving/entries.ts";
import { planGivingBack } from "../moving/give_back.ts";
import { planUpdatingCommands } from "../moving/pointing.ts";
import { joinPlans, type Plan, planEach } from "../plan.ts";
import { planAsking } from "../servers/passing_on.ts";
import type { Step } from "./step.ts";

export const RESTART_ADVICE = "Restart the agents that are open, as they read their configs only when they start.";
const CHANGES = { missing: "add one entry to", stale: "update the command in", current: "keep the entry in" };

export async function planConnecting(home: Home, state: State, agents: LocatedAgent[]): Promise<Plan> {
  if (agents.length === 0) {
    return { actions: [], notes: ["No agent was found. To connect one anyway: `mcp-discovery connect AGENT`."] };
  }
  const connecting = await planEach(agents, async (place) => {
    const { agent, config, skills } = place;
    const { standing } = await inspect(home, place);
    const isRecorded = isDeepStrictEqual(state.agents[agent.name], { config, skills });
    if (standing === "current" && isRecorded) {
      return { actions: [], notes: [`${agent.title} is already connected.`] };
    }
    const description = `Connect ${agent.title}: ${CHANGES[standing]} ${config}`;
    const notes = standing === "current" ? [] : quitAdvice(agent);
    return { actions: [{ description, apply: () => connect(home, place) }], notes };
  });
  const profiles = await planEach(agents.flatMap(profilesOf), async (profile) => {
    const { agent, name, config } = profile;
    const { standing } = await inspect(home, profile);
    const description = `Connect ${agent.title}, profile ${JSON.stringify(name)}: ${CHANGES[standing]} ${config}`;
    return { actions: standing === "current" ? [] : [{ description, apply: () => writeEntry(home, profile) }] };
  });
  const named = await planUpdatingCommands(home, state, agents.map(({ agent }) => agent));
  return joinPlans([planKeepingProgram(home), connecting, profiles, named, await planAsking(home, agents)]);
}

function planKeepingProgram(home: Home): Plan {
  const folder = keptProgramFolder(home.root);
  const description = `Copy this program to ${folder}, as it is running from a place that will not last`;
  const isNeeded = serveCommand(home).command.startsWith(folder);
  return { actions: isNeeded ? [{ description, apply: () => keepProgram(home.root) }] : [] };
}

export async function planDisconnecting(home: Home, state: State, agents: readonly Agent[]): Promise<Plan> {
  const shared = await planEach(agents.flatMap((agent) => configsOf(agent, state)), async (file) => {
    const { agent, config } = file;
    const isRecorded = state.agents[agent.name]?.config === config;
    const isThere = await hasEntry(file);
    const description = `Disconnect ${agent.title}: ${isThere ? "remove our entry from" : "forget"} ${config}`;
    const actions = isThere || isRecorded ? [{ description, apply: () => disconnect(home, file) }] : [];
    return { actions, notes: isThere ? quitAdvice(agent) : [] };
  });
  return joinPlans([await planGivingBack(home, await readableNamedEntries(home, agents, state)), shared]);
}

function planDroppingProgram(home: Home): Plan {
  const folder = keptProgramFolder(home.root);
  async function apply(): Promise<void> {
    const state = readState(home);
    const named = await readableNamedEntries(home, AGENTS, state);
    const [name] = [...Object.keys(state.agents), ...named.map(({ agent }) => agent.name)];
    if (name === undefined) return Deno.removeSync(folder, { recursive: true });
    throw new ProblemError({ file: folder, message: `${name} still runs this copy.`, hint: "Disconnect it first." });
  }
  // Any folder can be named as the home, and may have a `program` of its own.
  const isOurs = statOf(join(folder, "dist", "build")) && statOf(join(folder, "dist", "main.js"));
  return { actions: isOurs ? [{ description: `Delete the copy of this program in ${folder}`, apply }] : [] };
}

export const agentsStep: Step = {
  setup: ({ home, state, agents }) => planConnecting(home, state, agents),
  teardown: async ({ home, state }) =>
    joinPlans([await planDisconnecting(home, state, AGENTS), planDroppingProgram(home)]),
};
