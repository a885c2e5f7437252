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
import type { Step } from "./step.ts";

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

export function planSteps(
  home: Home,
  direction: keyof Step,
  { skipped = [], canAsk }: { skipped?: Step[]; canAsk?: boolean } = {},
): Promise<Plan> {
  const state = readState(home);
  const context = { home, state, agents: foundAgents(state), canAsk };
  const steps = STEPS.filter((step) => !skipped.includes(step));
  return planEach(
    direction === "setup" ? steps : steps.toReversed(),
    (step) => step[direction]?.(context) ?? { actions: [] },
  );
}

/** What everyone who sets up should be told. */
export function warningAbout(home: Home): string {
  const [folder = home.tools] = toolsFolders(new SettingsFile(home).read().settings ?? {}, home);
  return `Whoever can write to ${folder}, any agent included, can run code as you; an allowlist is no sandbox.`;
}
