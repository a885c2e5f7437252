// Every agent's servers, with those that are the same taken as one, and which of them are shared.
import type { LocatedAgent } from "../agents/locate.ts";
import { type Problem, ProblemError } from "../base/problem.ts";
import { type Selection, selects } from "../home/selection.ts";
import { listingKey, type ServerEntry } from "./definition.ts";
import { readEntries } from "./entries.ts";
import type { SharedServer } from "./shared_server.ts";

export interface Server {
  /** The entry that others would run. */
  origin: ServerEntry;
  /** Every entry that defines this same server. */
  entries: ServerEntry[];
  isSelected: boolean;
  shared?: SharedServer;
  /** Why it is selected and yet not shared, as the end of a sentence that begins with its name. */
  withheld?: string;
}

export interface Inventory {
  servers: Server[];
  shared: SharedServer[];
  /** Configs that cannot be read. */
  unreadable: Problem[];
  problems: Problem[];
}

/** `previous` is what was shared until now: a name stays with the server that has it. */
export async function takeInventory(
  agents: LocatedAgent[],
  selection: Selection,
  previous: SharedServer[],
): Promise<Inventory> {
  const entries: ServerEntry[] = [];
  const unreadable = new Map<string, Problem>();
  for (const owner of agents) {
    try {
      entries.push(...await readEntries(owner));
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      unreadable.set(owner.agent.name, { ...error.problem, hint: "Fix it. Its servers cannot start until then." });
    }
  }
  // Someone may be in the middle of editing. Until the file can be read, what it said last stands.
  const kept = previous.filter(({ reference }) =>
    unreadable.has(reference.agent) && selects(selection, reference.name)
  );
  const before = new Map(previous.map((server) => [server.reference.name, server]));
  const isHolder = ({ name, agent }: ServerEntry): boolean => before.get(name)?.reference.agent === agent;
  entries.sort((a, b) => Number(isHolder(b)) - Number(isHolder(a)));

  const shared = new Map(kept.map((server) => [server.reference.name, server]));
  const problems: Problem[] = [];
  const servers = [...Map.groupBy(entries, ({ identity }) => identity).values()].map((same): Server => {
    const enabled = same.filter(({ isEnabled }) => isEnabled);
    const origin = enabled.find(({ name }) => selects(selection, name)) ?? enabled[0] ?? same[0];
    const server = { origin, entries: same, isSelected: selects(selection, ...same.map(({ name }) => name)) };
    if (!server.isSelected) return server;
    const by = origin.disabledBy ? `, by ${origin.disabledBy}` : "";
    if (!origin.isEnabled) return { ...server, withheld: `is switched off in ${origin.agent}${by}` };

    const holder = shared.get(origin.name);
    if (holder && holder.reference.key === listingKey(origin)) return { ...server, shared: holder };
    // Each agent runs a plugin from its own copy, so their definitions differ.
    const isSamePlugin = ({ name, agent, plugin }: ServerEntry): boolean =>
      name === origin.name && agent === holder?.reference.agent && plugin === origin.plugin;
    if (origin.plugin && entries.some(isSamePlugin)) {
      return { ...server, withheld: `is shared from ${holder!.reference.agent}` };
    }
    if (holder || origin.obstacle) {
      const withheld = origin.obstacle ?? `differs from the one of that name in ${holder!.reference.config}`;
      problems.push(notShared(origin, withheld, origin.obstacle ? undefined : "Rename one, or make them the same."));
      return { ...server, withheld };
    }
    const owners = new Set([
      ...entries.filter((entry) => same.includes(entry) || entry.name === origin.name).map(({ agent }) => agent),
      ...before.get(origin.name)?.owners.filter((agent) => unreadable.has(agent)) ?? [],
    ]);
    shared.set(origin.name, share(origin, enabled, [...owners].sort()));
    return { ...server, shared: shared.get(origin.name) };
  });
  return { servers, shared: [...shared.values()], unreadable: [...unreadable.values()], problems };
}

function share(origin: ServerEntry, enabled: ServerEntry[], owners: string[]): SharedServer {
  const { name, agent, config, callSeconds } = origin;
  const filters = enabled.map(({ filter }) => filter).filter((rules) => rules.some(([, isShown]) => !isShown));
  return { reference: { name, agent, config, key: listingKey(origin), filters, callSeconds }, owners };
}

function notShared({ name, files }: ServerEntry, reason: string, hint?: string): Problem {
  return {
    file: files[0],
    message: `The server "${name}" is not shared: it ${reason}.`,
    hint: hint ?? `Add it to each agent that needs it, and run \`mcp-discovery unshare servers\` with its name.`,
  };
}
