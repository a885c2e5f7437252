// What a command would do, as data. The command line or the page shows it, asks, and has it applied.
import { type Problem, ProblemError } from "../base/problem.ts";
import type { Home } from "../home/home.ts";

/** Puts a yes-or-no question to the user, after telling them what they need to know. */
export type Ask = (question: string, background?: string) => boolean;

export interface Action {
  /** In the imperative, as in "Connect Codex: add one entry to FILE". */
  description: string;
  /** `ask` is missing where nobody can answer, as under `--yes`. A `ProblemError` fails this action alone. */
  apply(context: { ask?: Ask }): Promise<void> | void;
}

/** Making a plan changes nothing. */
export interface Plan {
  actions: Action[];
  /** What is already as it should be, or otherwise worth knowing. */
  notes?: string[];
  /** What is in the way of something. The rest still goes ahead, and the exit code is 1. */
  problems?: Problem[];
}

export function joinPlans(plans: Plan[]): Required<Plan> {
  return {
    actions: plans.flatMap(({ actions }) => actions),
    notes: plans.flatMap(({ notes = [] }) => notes),
    problems: plans.flatMap(({ problems = [] }) => problems),
  };
}

/** Plans for each item apart, so that a problem with one costs the others nothing. */
export async function planEach<T>(
  items: readonly T[],
  plan: (item: T) => Promise<Plan> | Plan,
): Promise<Required<Plan>> {
  const plans: Plan[] = [];
  for (const item of items) {
    plans.push(await Promise.try(() => plan(item)).catch((error) => ({ actions: [], problems: [problemOf(error)] })));
  }
  return joinPlans(plans);
}

function problemOf(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem;
  throw error;
}

/** Gives the problem that it failed with, if it did. */
export async function applyAction(home: Home, action: Action, ask?: Ask): Promise<Problem | undefined> {
  try {
    home.create();
    await action.apply({ ask });
  } catch (error) {
    return problemOf(error);
  }
}

/** Makes the changes to agents' configs that follow from what the user asked for. Gives a sentence for each that was made. */
export async function applyFollowUp(home: Home, { actions }: Plan): Promise<{ done: string[]; problems: Problem[] }> {
  const done: string[] = [];
  const problems: Problem[] = [];
  for (const action of actions) {
    const problem = await applyAction(home, action);
    if (problem) problems.push(problem);
    else done.push(`${action.description}. Done, and it applies from that agent's next start.`);
  }
  return { done, problems };
}
