import type { Home } from "../../home/home.ts";
import { SettingsFile, toolsFolders } from "../../home/settings.ts";
import type { Command } from "../command.ts";
import { RESTART_ADVICE } from "../setup/agents.ts";
import { carryOut, joinPlans, PLAN_OPTIONS, type PlanOptions, YES_OPTION } from "../setup/plan.ts";
import { serviceStep } from "../setup/service.ts";
import { planSteps } from "../setup/steps.ts";

const CLOSING = `${RESTART_ADVICE}
Next, \`mcp-discovery new NAME\` writes a tool, and \`mcp-discovery doctor\` checks each agent.`;

function warningAbout(home: Home): string {
  const [folder = home.tools] = toolsFolders(new SettingsFile(home).read().settings ?? {}, home);
  return `Whoever can write to ${folder}, any agent included, can run code as you; an allowlist is no sandbox.`;
}

export const command: Command<PlanOptions & { service: boolean }> = {
  summary: "Connect every agent on this machine, share their skills and start the daemon",
  details: "Shows its plan and asks first. With no terminal and no --yes, it only shows the plan. " +
    "It is safe to run again, and `teardown` undoes it.",
  options: [YES_OPTION, { flags: "--no-service", help: "do not have the daemon started at login" }, ...PLAN_OPTIONS],
  async run({ home, options }) {
    const plan = await planSteps(home, "setup", options.service ? [] : [serviceStep]);
    return carryOut(home, joinPlans([plan, { actions: [], notes: [warningAbout(home)] }]), options, CLOSING);
  },
};
