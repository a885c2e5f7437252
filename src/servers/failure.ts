import { messageOf, type Problem } from "../base/problem.ts";

/** What went wrong with a server. It is stored and shown, so it holds nothing that has not been redacted. */
export interface Fault {
  /** The end of a sentence that begins with the server's name. */
  reason: string;
  /** The reason without what the server printed, if it has that. */
  summary?: string;
  hint: string;
  /** As in a `Problem`. */
  code?: string;
  fix?: string;
  /** Where in a tool file the fault lies. */
  problem?: Problem;
  /** Variables that nobody has set. A caller that has them can do better. */
  needs?: string[];
  /** Its program ended by itself or lacked a file, which may be different in another folder. */
  mayNeedFolder?: boolean;
}

export class ServerFailure extends Error {
  constructor(readonly fault: Fault) {
    super(fault.reason);
  }
}

export function faultMessage(name: string, { reason }: Fault): string {
  return `The server "${name}" ${reason}${reason.includes("\n") || reason.endsWith(".") ? "" : "."}`;
}

export function explainFault(name: string, fault: Fault): string {
  return `${faultMessage(name, fault)}\n  ${fault.hint}`;
}

export function explainFailure(name: string, error: unknown): string {
  return error instanceof ServerFailure ? explainFault(name, error.fault) : messageOf(error);
}
