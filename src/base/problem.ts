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
  /** Names the kind, in kebab case. Code that treats one kind apart goes by this, never by the message. */
  code?: string;
  /** Absent for an error. A warning fails no command. */
  severity?: "warning";
  /** A command that fixes it. */
  fix?: string;
}

export function isError({ severity }: Problem): boolean {
  return severity !== "warning";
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
  const label = isError(problem) ? "" : "warning: ";
  return hang(`${formatPlace(problem)}: ${label}${problem.message}\n${problem.hint}`, "  ");
}

/** A mistake that the user can fix. It is shown without a stack trace. */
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
