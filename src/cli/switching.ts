// What `enable`, `disable`, `pin` and `unpin` share.
import { agentNamed, AGENTS } from "../agents/registry.ts";
import { matcher } from "../base/glob.ts";
import { didYouMean } from "../base/nearest.ts";
import { UserError } from "../base/problem.ts";
import type { DaemonClient } from "../daemon/client.ts";
import type { Home } from "../home/home.ts";
import { SettingsFile } from "../home/settings.ts";
import type { Command } from "./command.ts";
import { openToolbox } from "./daemon_access.ts";
import { printError } from "./output.ts";

export interface SwitchOptions {
  agent?: string;
}

export const SWITCH_USAGE: Pick<Command, "args" | "options"> = {
  args: [{ name: "<glob...>", help: "ids, or quoted patterns with * and ?" }],
  options: [{ flags: "--agent <name>", help: "for this agent only" }],
};

export function disabledListPath({ agent }: SwitchOptions): string[] {
  return agent === undefined ? ["disabled_tools"] : ["agents", agent, "disabled_tools"];
}

/** The ids that the patterns match. A plain id that names nothing, and is not in `known`, is taken for a typo. */
export async function matchingIds(daemon: DaemonClient, patterns: string[], known: string[] = []): Promise<string[]> {
  const { tools, disabledTools } = (await openToolbox(daemon)).daemon.catalog();
  const ids = [...tools, ...disabledTools].map(({ id }) => id);
  const typo = patterns.find((pattern) => !/[*?]/.test(pattern) && !ids.includes(pattern) && !known.includes(pattern));
  if (typo !== undefined) throw new UserError(`There is no tool "${typo}".${didYouMean(typo, ids)}`);
  return ids.filter(matcher(patterns)).sort();
}

/** Any client may have a name of its own. But a slip, such as "claude", would miss the agent meant. */
export function warnOfNewAgent(home: Home, { agent }: SwitchOptions): void {
  if (agent === undefined || agentNamed(agent) || new SettingsFile(home).read().settings?.agents?.[agent]) return;
  const known = AGENTS.map(({ name }) => name).join(", ");
  printError(
    `warning: This applies only to a client that runs \`serve --agent ${agent}\`. The known agents are ${known}.`,
  );
}
