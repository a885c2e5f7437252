import { planTeardown } from "../../manage/setup/steps.ts";
import type { Command } from "../command.ts";
import { carryOut, PLAN_OPTIONS, type PlanOptions, YES_OPTION } from "../carry_out.ts";

export const command: Command<PlanOptions> = {
  summary: "Undo setup and give agents back their servers, keeping your tools and skills",
  details: "Shows its plan and asks first. With no terminal and no --yes, it only shows the plan.",
  options: [YES_OPTION, ...PLAN_OPTIONS],
  async run({ home, options }) {
    const closing = `Your tools, skills, settings and backups are still in ${home.root}.`;
    return await carryOut(home, await planTeardown(home), options, closing);
  },
};
