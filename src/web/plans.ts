// What changes agents' files, and so is shown before it is done.
import type { Agent } from "../agents/agent.ts";
import { agentNamed } from "../agents/registry.ts";
import { UserError } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import type { ShareKind } from "../home/selection.ts";
import { planAdoptingInstructions } from "../manage/adopt/instructions.ts";
import { planAdoptingServers } from "../manage/adopt/servers.ts";
import { planAdoptingSkills } from "../manage/adopt/skills.ts";
import { planConnect, planDisconnect } from "../manage/connecting.ts";
import { planExporting } from "../manage/moving/export.ts";
import type { Plan } from "../manage/plan.ts";
import { daemonStep } from "../manage/setup/daemon.ts";
import { movingStep } from "../manage/setup/moving.ts";
import { serviceStep } from "../manage/setup/service.ts";
import { serversStep } from "../manage/setup/sharing.ts";
import { planSetup, planTeardown } from "../manage/setup/steps.ts";
import { itemsIn, withId } from "../manage/sharing/item_rows.ts";

export type PlanName =
  | { verb: "setup" | "teardown" | "adoptAll" }
  | { verb: "connect" | "disconnect" | "adoptInstructions"; agent: string }
  | { verb: "adopt"; kind: ShareKind; id: string }
  /** With no `server`, it is for all of the user's own. */
  | { verb: "export"; agent: string; server?: string };

export async function planOf(home: Home, name: PlanName): Promise<Plan> {
  switch (name.verb) {
    case "setup":
      // The daemon runs already, agents do without the service, and servers are shared one by one in their own view.
      return await planSetup(home, { skipped: [daemonStep, serviceStep, serversStep, movingStep] });
    case "teardown":
      return await planTeardown(home);
    case "connect":
      return await planConnect(home, [knownAgent(name.agent)]);
    case "disconnect":
      return await planDisconnect(home, [knownAgent(name.agent)]);
    case "adoptAll":
      return await planAdoptingServers(home, ["*"], { keepsReach: true });
    case "adopt":
      return await planAdoptingOne(home, name.kind, name.id);
    case "adoptInstructions":
      return await planAdoptingInstructions(home, knownAgent(name.agent));
    case "export":
      return await planExporting(home, [name.server ?? "*"], knownAgent(name.agent));
  }
}

/** Leaves its namesakes alone. No agent gains it, as the page has switches for that. */
async function planAdoptingOne(home: Home, kind: ShareKind, id: string): Promise<Plan> {
  const items = await itemsIn(home, kind);
  const { name, source, path } = withId(items, id);
  if (kind === "skills") return planAdoptingSkills(home, [name], path);
  const hasNamesake = items.filter(({ aliases }) => aliases.includes(name)).length > 1;
  return await planAdoptingServers(home, [name], {
    keepsReach: true,
    agent: hasNamesake ? knownAgent(source) : undefined,
  });
}

export function knownAgent(name: string): Agent {
  const agent = agentNamed(name);
  if (!agent) throw new UserError(`There is no agent "${name}".`);
  return agent;
}
