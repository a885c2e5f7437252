// Commands that change other programs' files first say what they would do. This shows that list, and does it.
import type { Home } from "../home/home.ts";
import { type Action, applyAction, joinPlans, type Plan } from "../manage/plan.ts";
import { ask } from "./ask.ts";
import { JSON_OPTION, type Option } from "./command.ts";
import { print, printError, printJson, printProblems } from "./output.ts";

export interface PlanOptions {
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export const PLAN_OPTIONS: Option[] = [{ flags: "--dry-run", help: "only show what would be done" }, JSON_OPTION];
export const YES_OPTION: Option = { flags: "-y, --yes", help: "go ahead without asking" };

export function mayAsk({ yes, json }: PlanOptions): boolean {
  return !yes && !json && Deno.stdin.isTerminal();
}

/** Shows a plan, asks unless told yes, and carries it out. `closing` is said once something has been done. */
export async function carryOut(
  home: Home,
  plan: Plan,
  options: PlanOptions,
  closing?: string | (() => string),
): Promise<number> {
  const { actions, notes, problems } = joinPlans([plan]);
  const say = options.json ? () => {} : print;
  const canAsk = mayAsk(options);
  let isApproved = !options.dryRun && options.yes === true;
  // Whoever has to decide needs the notes first. Otherwise what was done comes first.
  const isDoneFirst = isApproved && actions.length > 0;
  if (!isDoneFirst) notes.forEach((note) => say(note));
  if (actions.length === 0) say(problems.length > 0 ? "Nothing was changed." : "Nothing to do.");
  else if (!isApproved) {
    say(["The plan:", ...actions.map(({ description }) => `  - ${description}`)].join("\n"));
    isApproved = !options.dryRun && canAsk && ask("Go ahead?");
    if (!isApproved) say(`Nothing was changed.${options.dryRun || canAsk ? "" : " Add --yes to go ahead."}`);
  }

  const done = new Set<Action>();
  for (const action of isApproved ? actions : []) {
    const problem = await applyAction(home, action, canAsk ? ask : undefined);
    if (problem) problems.push(problem);
    else done.add(action);
    say(`${done.has(action) ? "done  " : "FAILED"}  ${action.description}`);
  }
  if (isDoneFirst) notes.forEach((note) => say(note));
  if (closing && done.size > 0) say(typeof closing === "string" ? closing : closing());

  if (!options.json) printProblems(problems, printError);
  else {
    const outcomes = actions.map((action) => ({ description: action.description, done: done.has(action) }));
    printJson({ actions: outcomes, notes, problems });
  }
  return problems.length > 0 ? 1 : 0;
}
