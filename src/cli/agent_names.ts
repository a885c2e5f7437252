import type { Agent } from "../agents/agent.ts";
import { agentNamed, AGENTS } from "../agents/registry.ts";
import { didYouMean } from "../base/nearest.ts";
import { UsageError } from "./command.ts";

export const AGENT_NAMES = AGENTS.map(({ name }) => name);

export function agentsNamed(names: string[]): Agent[] {
  return [...new Set(names)].map((name) => {
    const agent = agentNamed(name);
    if (agent) return agent;
    throw new UsageError(
      `There is no agent "${name}".${didYouMean(name, AGENT_NAMES)} The agents are ${AGENT_NAMES.join(", ")}.\n` +
        "  For any other client, `mcp-discovery connect --print` gives the command to configure.",
    );
  });
}
