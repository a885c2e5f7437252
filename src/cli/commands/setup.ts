import { AGENTS } from "../../agents/registry.ts";
import { plural } from "../../base/text.ts";
import type { Home } from "../../home/home.ts";
import { readState } from "../../home/state.ts";
import { RESTART_ADVICE } from "../../manage/setup/agents.ts";
import { serviceStep } from "../../manage/setup/service.ts";
import { planSetup } from "../../manage/setup/steps.ts";
import { readSkillIndex } from "../../skills/index_file.ts";
import { carryOut, mayAsk, PLAN_OPTIONS, type PlanOptions, YES_OPTION } from "../carry_out.ts";
import type { Command } from "../command.ts";

function closing(home: Home): string {
  const { agents, skills } = readState(home);
  const titles = AGENTS.filter(({ name }) => name in agents).map(({ title }) => title);
  // Some may have no link, for want of room.
  const searchable = readSkillIndex(home).filter(({ isOffered, needsName }) => isOffered && !needsName);
  const shared = new Set([...Object.values(skills?.links ?? {}), ...searchable.map(({ folder }) => folder)]).size;
  const sharing = shared > 0 ? ` Shared: ${plural(shared, "skill")}.` : "";
  return [
    titles.length > 0 ? `Connected: ${titles.join(", ")}.${sharing}\n${RESTART_ADVICE}` : "No agent is connected yet.",
    "Next, `mcp-discovery new NAME` writes a tool, and `mcp-discovery doctor` checks each agent.",
  ].join("\n");
}

export const command: Command<PlanOptions & { service: boolean }> = {
  summary: "Connect every agent on this machine, share their skills and start the daemon",
  details: "Shows its plan and asks first. With no terminal and no --yes, it only shows the plan. " +
    "It is safe to run again, and `teardown` undoes it.",
  options: [YES_OPTION, { flags: "--no-service", help: "do not have the daemon started at login" }, ...PLAN_OPTIONS],
  async run({ home, options }) {
    const skipped = options.service ? [] : [serviceStep];
    const plan = await planSetup(home, { skipped, canAsk: mayAsk(options) });
    return carryOut(home, plan, options, () => closing(home));
  },
};
