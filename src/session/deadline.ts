import type { Context, Script } from "node:vm";

/** A pattern that backtracks, or references that branch, could keep a check busy for years. */
const MAY_RUN_AWAY = /"(pattern|patternProperties|\$ref|uniqueItems)":/;

let timed: { script: Script; context: Context } | undefined;

export function mayRunAway(schemaText: string | undefined): boolean {
  return MAY_RUN_AWAY.test(schemaText ?? "");
}

/** Gives undefined if the check was interrupted, which only `vm` can do. */
export function withinDeadline<T>(ms: number, check: () => T): T | undefined {
  // Importing it, or node:process, would slow every start.
  const vm = globalThis.process.getBuiltinModule("node:vm");
  const { script, context } = timed ??= { script: new vm.Script("check()"), context: vm.createContext() };
  try {
    return script.runInContext(Object.assign(context, { check }), { timeout: ms });
  } catch (error) {
    if ((error as { code?: string })?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return undefined;
  } finally {
    context.check = undefined;
  }
}
