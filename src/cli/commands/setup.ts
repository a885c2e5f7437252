import type { Command } from "../command.ts";
import { RESTART_ADVICE } from "../setup/agents.ts";
import { carryOut, PLAN_OPTIONS, type PlanOptions, YES_OPTION } from "../setup/plan.ts";
import { planSteps } from "../setup/steps.ts";

const CLOSING = `${RESTART_ADVICE}
Next, \`mcp-discovery new NAME\` writes a tool, and \`mcp-discovery doctor\` checks each agent.`;

export const command: Command<PlanOptions> = {
  summary: "Connect every agent on this machine and start the daemon",
  details: "Shows its plan and asks first. With no terminal and no --yes, it only shows the plan. " +
    "It is safe to run again, and `teardown` undoes it.",
  options: [YES_OPTION, ...PLAN_OPTIONS],
  run: async ({ home, options }) => carryOut(home, await planSteps(home, "setup"), options, CLOSING),
};
