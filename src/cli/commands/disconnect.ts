import { AGENTS } from "../../agents/registry.ts";
import { readState } from "../../home/state.ts";
import type { Command } from "../command.ts";
import { AGENT_NAMES, agentsNamed, planDisconnecting } from "../setup/agents.ts";
import { carryOut, PLAN_OPTIONS, type PlanOptions } from "../setup/plan.ts";
import { planUnlinking } from "../setup/sharing.ts";

export const command: Command<PlanOptions> = {
  summary: "Remove our entry from each agent's config",
  details: "It edits the file as it is now, so whatever you or the agent have changed since stays.",
  args: [{ name: "[agent...]", help: `by default all; any of ${AGENT_NAMES.join(", ")}` }],
  options: PLAN_OPTIONS,
  async run({ home, args, options }) {
    const [state, agents] = [readState(home), args.length > 0 ? agentsNamed(args) : AGENTS];
    const plan = await planDisconnecting(home, state, agents);
    plan.actions.push(...planUnlinking(home, state, agents.map(({ name }) => name)));
    return await carryOut(home, plan, { ...options, yes: true });
  },
};
