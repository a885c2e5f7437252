import type { LocatedAgent } from "../../agents/locate.ts";
import type { Home } from "../../home/home.ts";
import type { State } from "../../home/state.ts";
import type { Plan } from "../plan.ts";

export interface SetupContext {
  /** It may not exist yet. It does by the time an action is applied. */
  home: Home;
  /** As it was before any step was applied. */
  state: State;
  /** The agents found on this machine. */
  agents: LocatedAgent[];
  /** Someone is there to answer an action's questions. */
  canAsk?: boolean;
}

/** One part of `setup`, and its undoing. Every step is planned before any is applied. */
export interface Step {
  setup(context: SetupContext): Promise<Plan> | Plan;
  teardown?(context: SetupContext): Promise<Plan> | Plan;
}
