import type { Action } from "../plan.ts";

/** A server or a skill that may be adopted. */
export interface Candidate {
  name: string;
  aliases: string[];
  file: string;
  isAdopted: boolean;
  /** Why it cannot be adopted, as the end of a sentence that begins with its name. */
  obstacle?: string;
  action?: Action;
}
