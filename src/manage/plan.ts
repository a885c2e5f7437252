// What a command would do, as data. The command line shows it, asks, and carries it out.
import type { Problem } from "../base/problem.ts";

export interface Action {
  /** In the imperative, as in "Connect Codex: add one entry to FILE". */
  description: string;
  /** `ask` is missing where nobody can answer, as under `--yes`. A `ProblemError` fails this action alone. */
  apply(context: { ask?: (question: string) => boolean }): Promise<void> | void;
}

/** Making a plan changes nothing. */
export interface Plan {
  actions: Action[];
  /** What is already as it should be, or otherwise worth knowing. */
  notes?: string[];
  /** What is in the way of something. The rest still goes ahead, and the exit code is 1. */
  problems?: Problem[];
}
