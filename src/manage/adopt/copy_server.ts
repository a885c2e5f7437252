// Puts an agent's server in the user's own list, with the choices that decide who gets it.
import { isDeepStrictEqual } from "node:util";
import { ENTRY_NAME } from "../../agents/agent.ts";
import { AGENTS } from "../../agents/registry.ts";
import { attempt } from "../../base/files.ts";
import { matcher } from "../../base/glob.ts";
import type { JsonObject } from "../../base/json.ts";
import { ProblemError, UserError } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";
import type { Home } from "../../home/home.ts";
import { type Selection, selectsFor } from "../../home/selection.ts";
import { valuesPath } from "../../home/server_values.ts";
import { editSettings } from "../../home/settings_edit.ts";
import type { State } from "../../home/state.ts";
import type { ServerEntry } from "../../servers/config/definition.ts";
import { selectionOfServer, type Server, sharedFilters } from "../../servers/config/inventory.ts";
import { isOwn, OWN_KEY } from "../../servers/config/own_list.ts";
import { isGivenTo } from "../../servers/shared_server.ts";
import type { Plan } from "../plan.ts";
import { type Draft, saveServer } from "../servers/own_servers.ts";
import { asTwoLists, ownersValues, portableServer } from "../servers/portable_entry.ts";
import { type Reselect, withAgents } from "../sharing/reselect.ts";
import { changeSelection } from "../sharing/sharing.ts";

export interface Copying {
  home: Home;
  state: State;
  selection: Selection;
  /** Every entry of every agent. */
  entries: ServerEntry[];
  keepsReach?: boolean;
}

/** The names that agents know it by. */
export function aliasesOf({ entries }: Server): string[] {
  return entries.map(({ name }) => name);
}

export function planCopying(
  { home, state, selection, keepsReach, entries }: Copying,
  server: Server,
  name: string,
): Plan {
  const { origin, origin: { agent, files: [file], definition }, shared } = server;
  const aliases = aliasesOf(server);
  const followsShare = keepsReach || name !== origin.name || shared?.reference.onlyFor !== undefined ||
    aliases.some(matcher(selection.exclude));
  // Our list knows it by one name, and the user may have chosen it by another.
  const renamed: Reselect = (own) => {
    const withName = (list: string[]): string[] =>
      aliases.some(matcher(list)) && !matcher(list)(name) ? [...list, name] : list;
    return {
      ...own,
      include: followsShare && shared ? withName(own.include) : own.include,
      exclude: withName(own.exclude),
    };
  };
  const reselect: Reselect = (saved) => withAgents(renamed(saved), renamed);
  const after = selectionOfServer(reselect(selection), { agent: ENTRY_NAME, followsShare });
  const hasEntry = (other: string): boolean =>
    entries.some((entry) => entry.agent === other && (server.entries.includes(entry) || entry.name === name));
  const gainers = AGENTS.filter(({ name: other }) =>
    other in state.agents && !hasEntry(other) && selectsFor(after, other, name) && !(shared && isGivenTo(shared, other))
  ).map(({ title }) => title);

  const draftOf = (): Draft => portableServer(home, server, name, { followsShare });
  const draft = attempt(draftOf);
  const apart = Object.keys(draft?.values ?? {}).join(", ");
  const description = `Copy the server ${origin.name} of ${agent} to ${home.config}` +
    (name === origin.name ? "" : `, named ${name},`) +
    (draft ? ` as ${JSON.stringify(draft.entry)}` : "") + (apart && `, with ${apart} in ${valuesPath(home, name)}`);
  async function apply(): Promise<void> {
    changeSelection(home, "servers", reselect);
    try {
      await saveServer(home, name, draftOf());
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof ProblemError) throw error;
      throw new ProblemError({
        file,
        message: `Cannot adopt ${name}. ${error.message}`,
        hint: "Its entry was left as it is.",
      });
    }
  }
  const maySignIn = definition!.transport !== "stdio" &&
    (Object.keys(definition!.headers).length === 0 || origin.announcesSignIn);
  const copied = Object.keys(ownersValues(home, origin)).join(", ");
  // After a token has changed, the one in our list is this server's old self. But it may as well be another account.
  const hasNamesake = entries.some((entry) => isOwn(entry) && entry.name === origin.name);
  const removal = `mcp-discovery server remove ${shellWord(origin.name)}`;
  const notes = [
    ...hasNamesake
      ? [
        `The ${origin.name} in your list differs from ${agent}'s, and stays. If it is out of date, run \`${removal}\`.`,
      ]
      : [],
    ...copied
      ? [`${name} has its own copy of ${copied} from ${origin.variablesFile!.path}, and no longer reads that file.`]
      : [],
    gainers.length > 0
      ? `These agents gain ${name}, with its credentials: ${gainers.join(", ")}.`
      : `No other agent gains ${name}.`,
    ...maySignIn
      ? [`If you had signed in to ${name}, do that once more: \`mcp-discovery server login ${shellWord(name)}\`.`]
      : [],
  ];
  return { actions: [{ description, apply }], notes };
}

/**
 * Agents' entries may hide some tools of one of our servers. This saves that as `sharedTools`, so that borrowers still
 * lack them once those entries have gone. The server's own filters move there too when an agent's entry is first pointed
 * at it: so far they have held only for borrowers, and that agent must not lose tools.
 */
export function planKeepingFilters(home: Home, { origin, entries }: Server, toPoint: ServerEntry[]): Plan {
  const movesOwn = toPoint.length > 0 && origin.filter.length > 0 && !entries.some(({ pointsTo }) => pointsTo);
  const sharedTools = asTwoLists(sharedFilters(entries));
  if (!movesOwn && isDeepStrictEqual(sharedTools, asTwoLists(sharedFilters([origin])))) return { actions: [] };
  const moved = movesOwn && { includeTools: undefined, excludeTools: undefined, disabledTools: undefined };
  return {
    actions: [{
      description: `Note in ${home.config} which tools of ${origin.name} are hidden from the agents that borrow it`,
      apply: () =>
        editSettings<JsonObject>(home, [OWN_KEY, origin.name], (entry) => entry && { ...entry, ...moved, sharedTools }),
    }],
  };
}
