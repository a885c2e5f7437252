import type { Home } from "../home/home.ts";
import { applyFollowUp, type Plan } from "../manage/plan.ts";
import { planAsking } from "../manage/servers/passing_on.ts";
import { printError, printProblems } from "./output.ts";

/** After a server is added or shared: has Codex and Hermes pass on the variables that it probably reads. */
export async function askAgentsForVariables(home: Home): Promise<void> {
  await applyAndReport(home, await planAsking(home));
}

export async function applyAndReport(home: Home, plan: Plan): Promise<void> {
  const { done, problems } = await applyFollowUp(home, plan);
  for (const sentence of done) printError(sentence);
  printProblems(problems, printError);
}
