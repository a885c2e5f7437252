import { foundAgents } from "../../agents/locate.ts";
import type { Home } from "../../home/home.ts";
import { SettingsFile, toolsFolders } from "../../home/settings.ts";
import { readState } from "../../home/state.ts";
import { type Plan, planEach } from "../plan.ts";
import { agentsStep } from "./agents.ts";
import { daemonStep } from "./daemon.ts";
import { instructionsStep } from "./instructions.ts";
import { entriesForRulesStep, movingStep } from "./moving.ts";
import { searchPathStep } from "./search_path.ts";
import { serverValuesStep } from "./server_values.ts";
import { serviceStep } from "./service.ts";
import { serversStep, skillsStep } from "./sharing.ts";
import type { SetupContext, Step } from "./step.ts";

/** `teardown` goes backwards, so the daemon has stopped before anything that it looks after is taken away. */
const STEPS: Step[] = [
  searchPathStep,
  serverValuesStep,
  agentsStep,
  skillsStep,
  serversStep,
  movingStep,
  entriesForRulesStep,
  instructionsStep,
  serviceStep,
  daemonStep,
];

export async function planSetup(home: Home, { skipped, canAsk }: { skipped: Step[]; canAsk?: boolean }): Promise<Plan> {
  const context = { ...contextOf(home), canAsk };
  const plan = await planEach(STEPS.filter((step) => !skipped.includes(step)), (step) => step.setup(context));
  const [folder = home.tools] = toolsFolders(new SettingsFile(home).read().settings ?? {}, home);
  plan.notes.push(
    `Whoever can write to ${folder} can run code as you. That includes your agents, whatever tools you allow them.`,
  );
  return plan;
}

export function planTeardown(home: Home): Promise<Plan> {
  const context = contextOf(home);
  return planEach(STEPS.toReversed(), (step) => step.teardown?.(context) ?? { actions: [] });
}

function contextOf(home: Home): SetupContext {
  const state = readState(home);
  return { home, state, agents: foundAgents(state) };
}
