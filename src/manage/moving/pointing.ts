// Points an agent's own entry at a server in our list.
import { isDeepStrictEqual } from "node:util";
import { type Agent, withLaunch } from "../../agents/agent.ts";
import { askingFor } from "../../agents/asked_variables.ts";
import { type ConfigFile, readConfig } from "../../agents/config.ts";
import { refuseVariables, serveCommand } from "../../agents/connection.ts";
import { originOf, withChanges } from "../../agents/edits.ts";
import { knownAgents } from "../../agents/known_agents.ts";
import { namedEntryOf, reachedBy, referenceTo } from "../../agents/named_entry.ts";
import type { JsonObject } from "../../base/json.ts";
import { valueAt } from "../../formats/format.ts";
import type { Home } from "../../home/home.ts";
import type { State } from "../../home/state.ts";
import { type CommandLine, keepProgram } from "../../install/program.ts";
import { readSharedEntry } from "../../servers/config/declarations.ts";
import type { Definition } from "../../servers/config/definition.ts";
import { NETWORK_VARIABLES } from "../../servers/config/likely_variables.ts";
import { readNamedServer } from "../../servers/config/named_server.ts";
import { type Action, type Plan, planEach } from "../plan.ts";
import { editEntry, type PlacedEntry, type PlacedNamedEntry, readableNamedEntries, setEntry } from "./entries.ts";
import { marksOf, type Original, readOriginal, saveOriginal } from "./originals.ts";

/** Hermes's check of a certificate, and where Codex runs a server. Through us they would do nothing, or harm. */
const USUAL_VALUES = { ssl_verify: true, environment_id: "local", experimental_environment: "local" };

/** A key of an entry that only its own agent can follow. */
export function keyOnlyItsAgentHas({ agent, entry }: PlacedEntry): string | undefined {
  const namesAuthority = (key: string): boolean =>
    key === agent.entry.remote?.http?.caFileKey && typeof entry[key] === "string";
  return Object.entries(USUAL_VALUES).find(([key, usual]) => (entry[key] ?? usual) !== usual && !namesAuthority(key))
    ?.[0];
}

/** `variables` are those of the agent's environment that the server needs. */
export function namedEntryFor(
  home: Home,
  placed: PlacedEntry,
  server: string,
  definition: Definition,
  variables: string[],
): JsonObject {
  const { agent, agent: { inherits, entry: { nameKey, environmentKey = "env" } } } = placed;
  const usesFolder = JSON.stringify(definition).includes(`{"workspace":true}`);
  const command = namedCommand(
    home,
    placed,
    server,
    usesFolder && agent.folderVariable ? ["--cwd", agent.folderVariable] : [],
  );
  const base = { ...nameKey && { [nameKey]: placed.name }, ...placed.entry };
  if (inherits.asks) {
    // Hermes would pass on the reference itself for one that is not set.
    const network = NETWORK_VARIABLES.filter((name) => typeof inherits.asks === "object" || Deno.env.has(name));
    const entry = reachedBy(agent, base, "stdio", withLaunch(agent, {}, command));
    return askingFor(agent, entry, [...variables, ...definition.transport === "stdio" ? [] : network]);
  }
  // The agent filled these in from its environment. It passes on only part of that, so the entry has to name them.
  const held = inherits.only || inherits.except || inherits.isDesktop ? variables : [];
  const references = held.flatMap((name) =>
    [referenceTo(agent, name, "") ?? referenceTo(agent, name) ?? []].flat().map((text) => [name, text])
  );
  const environment = references.length > 0 ? { [environmentKey]: Object.fromEntries(references) } : {};
  return reachedBy(agent, base, "stdio", { ...withLaunch(agent, {}, command), ...environment });
}

function namedCommand(home: Home, { agent, config }: ConfigFile, server: string, flags: string[]): CommandLine {
  const { command, args } = serveCommand(home, ["--server", server, "--agent", agent.name]);
  refuseVariables({ agent, config }, [command, ...args]);
  return { command, args: [...args, ...flags] };
}

/** The setting by which an agent would refuse to run the entry, where it admits servers by their command or address. */
export async function policyAgainst(placed: PlacedEntry, named: JsonObject, state: State): Promise<string | undefined> {
  const { pinsServersIn: config, ...agent } = placed.agent;
  if (config && valueAt((await readConfig({ agent, config })).value, agent.serversPath)) return config;
  const owner = knownAgents(state).find(({ agent }) => agent === placed.agent)!;
  const context = { ...await readSharedEntry(owner), name: placed.name, entry: named };
  return placed.agent.dialect?.read?.(context, owner).disabledBy;
}

/** Remembers what the entry was, so that it can be given back. */
export async function pointEntry(
  home: Home,
  placed: PlacedEntry,
  { named, variables }: Pick<Original, "named" | "variables">,
  server: string,
): Promise<void> {
  const marks = marksOf(home, await readNamedServer(home, server));
  keepProgram(home.root);
  if (Object.keys(placed.entry).length === 0) {
    await setEntry(home, placed, named);
    // An entry that is being put back keeps the record of what it first was.
    const earlier = readOriginal(home, placed)?.named ?? {};
    if (namedEntryOf(placed.agent, earlier)?.server !== server) saveOriginal(home, placed, { named, variables: [] });
    return;
  }
  await editEntry(home, placed, (format, { text, value }) => {
    const edited = withChanges(format, text, placed.path, named);
    const { offset, removed, added } = originOf(format, text, edited, placed.path, value);
    const splice = { offset: offset - format.offsetOf(edited, placed.path), removed, added };
    // Saved first: the record of an edit that never happened does no harm.
    saveOriginal(home, placed, { entry: placed.entry, named, variables, marks, adoptedAt: Date.now(), splice });
    return edited;
  });
}

/** The entry as it should be for this installation, which is the same object if it is so already. */
export function withCurrentCommand(home: Home, placed: PlacedNamedEntry): JsonObject {
  const { agent, entry, server } = placed;
  const { flags } = namedEntryOf(agent, entry)!;
  const isOurs = (word: string | undefined): boolean => ["--server", "--agent", "--home"].includes(word!);
  const others = flags.filter((word, index) => !isOurs(word) && !isOurs(flags[index - 1]));
  const wanted = withLaunch(agent, entry, namedCommand(home, placed, server, others));
  return isDeepStrictEqual(wanted, entry) ? entry : wanted;
}

/** For `setup` and `connect`, after this program has moved. */
export function planUpdatingCommands(home: Home, state: State, agents: Agent[]): Promise<Plan> {
  return planEach(agents, async (agent) => {
    const all = await readableNamedEntries(home, [agent], state);
    const actions = all.filter((placed) => withCurrentCommand(home, placed) !== placed.entry).map((placed): Action => ({
      description: `Update the command of ${agent.title}'s entry ${placed.name} in ${placed.config}`,
      apply: () => setEntry(home, placed, withCurrentCommand(home, placed)),
    }));
    return { actions };
  });
}
