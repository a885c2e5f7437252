import { joinPlans } from "../../manage/plan.ts";
import type { Command } from "../command.ts";
import { RESTART_ADVICE } from "../../manage/setup/agents.ts";
import { carryOut, PLAN_OPTIONS, type PlanOptions, YES_OPTION } from "../carry_out.ts";
import { serviceStep } from "../../manage/setup/service.ts";
import { planSteps, warningAbout } from "../../manage/setup/steps.ts";

const CLOSING = `${RESTART_ADVICE}
Next, \`mcp-discovery new NAME\` writes a tool, and \`mcp-discovery doctor\` checks each agent.`;

export const command: Command<PlanOptions & { service: boolean }> = {
  summary: "Connect every agent on this machine, share their skills and start the daemon",
  details: "Shows its plan and asks first. With no terminal and no --yes, it only shows the plan. " +
    "It is safe to run again, and `teardown` undoes it.",
  options: [YES_OPTION, { flags: "--no-service", help: "do not have the daemon started at login" }, ...PLAN_OPTIONS],
  async run({ home, options }) {
    const skipped = options.service ? [] : [serviceStep];
    const plan = await planSteps(home, "setup", { skipped, canAsk: Deno.stdin.isTerminal() });
    return carryOut(home, joinPlans([plan, { actions: [], notes: [warningAbout(home)] }]), options, CLOSING);
  },
};
