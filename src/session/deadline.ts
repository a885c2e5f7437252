// Checking a value runs a schema that a tool's author wrote, in the process that serves every tool. A pattern that
// backtracks, or references that branch, could keep it busy for years.
import type { Context, Script } from "node:vm";
import { LIMITS } from "../base/limits.ts";
import { CallFailure } from "./errors.ts";

const MAY_RUN_AWAY = /"(pattern|patternProperties|\$ref|uniqueItems)":/;

let timed: { script: Script; context: Context } | undefined;

/** Runs a check against a schema, under a time limit if the schema could need one. Only `vm` can interrupt code. */
export function withinDeadline<T>(schemaText: string, subject: string, check: () => T): T {
  if (!MAY_RUN_AWAY.test(schemaText)) return check();
  // Importing it, or node:process, would slow every start.
  const vm = globalThis.process.getBuiltinModule("node:vm");
  const { script, context } = timed ??= { script: new vm.Script("check()"), context: vm.createContext() };
  try {
    return script.runInContext(Object.assign(context, { check }), { timeout: LIMITS.checkSeconds * 1000 });
  } catch (error) {
    if ((error as { code?: string })?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    const advice = "Look in its schema for a pattern that backtracks, such as (a+)+.";
    throw new CallFailure("error", `Checking ${subject} took more than ${LIMITS.checkSeconds} s. ${advice}`);
  } finally {
    context.check = undefined;
  }
}
