import { hang } from "./text.ts";

export interface Place {
  file: string;
  /** Lines and columns count from 1. */
  line?: number;
  column?: number;
}

/** One thing that is wrong. The terminal, the log, `--json` and agents all show this same record. */
export interface Problem extends Place {
  message: string;
  /** What to try. */
  hint: string;
}

/** The line and column of an offset in a file's text. */
export function placeAt(file: string, text: string, offset: number): Place {
  const lines = text.slice(0, offset).split("\n");
  return { file, line: lines.length, column: lines.at(-1)!.length + 1 };
}

export function formatPlace({ file, line, column }: Place): string {
  return [file, line, line && column].filter(Boolean).join(":");
}

export function formatProblem(problem: Problem): string {
  return hang(`${formatPlace(problem)}: ${problem.message}\n${problem.hint}`, "  ");
}

/** A mistake that the user can mend. It is shown without a stack trace. */
export class UserError extends Error {}

/** Carries a problem out of the code that found it. */
export class ProblemError extends UserError {
  constructor(readonly problem: Problem) {
    super(formatProblem(problem));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
