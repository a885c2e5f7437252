// An agent may know a server by another name than our list does: Codex's `db` may be our `codex-db`. A switch that is
// written with the agent's name for it would miss that server.
import { AGENTS } from "../../agents/registry.ts";
import type { Home } from "../../home/home.ts";
import { readState } from "../../home/state.ts";
import { ownServerNames } from "../../servers/config/named_server.ts";
import { idPrefix } from "../../servers/shared_server.ts";
import { readableNamedEntries } from "../moving/entries.ts";
import { sharedServers } from "../sharing/saved.ts";

/** For one agent, its own names are replaced with ours. For all, a note says which servers the patterns leave out. */
export async function inOurNames(
  home: Home,
  patterns: string[],
  agentName: string | undefined,
): Promise<{ patterns: string[]; notes: string[] }> {
  const agents = AGENTS.filter(({ name }) => name === (agentName ?? name));
  const entries = await readableNamedEntries(home, agents, readState(home));
  const prefixes = [...ownServerNames(home), ...sharedServers(home).map(({ reference }) => reference.name)].map(
    idPrefix,
  );
  const respellings = entries.filter(({ name, server }) => name !== server).flatMap((entry) => {
    const prefix = idPrefix(entry.name);
    // `db_prod_drop` is not a tool of `db` if there is a server `db_prod`.
    const longer = prefixes.filter((other) => other.length > prefix.length);
    return patterns.filter((pattern) =>
      pattern.startsWith(prefix) && !longer.some((other) => pattern.startsWith(other))
    )
      .map((pattern) => ({ entry, pattern, ours: idPrefix(entry.server) + pattern.slice(prefix.length) }));
  });
  if (agentName !== undefined) {
    const respelled = new Map(respellings.map(({ pattern, ours }) => [pattern, ours]));
    return { patterns: patterns.map((pattern) => respelled.get(pattern) ?? pattern), notes: [] };
  }
  const notes = respellings.filter(({ ours }) => !patterns.includes(ours)).map(({ entry, pattern, ours }) =>
    `${pattern} does not cover ${entry.agent.title}'s ${entry.name}. For that one, write ${ours}.`
  );
  return { patterns, notes };
}
