// `server remove`: takes one of the user's servers from our list and from every agent.
import { withoutValue } from "../../agents/edits.ts";
import { AGENTS } from "../../agents/registry.ts";
import type { Home } from "../../home/home.ts";
import { readState } from "../../home/state.ts";
import { type Inventory, takeInventory } from "../../servers/config/inventory.ts";
import { forgetCopyOf } from "../../servers/config/named_server.ts";
import { isOwn, serverOwners } from "../../servers/config/own_list.ts";
import { Project } from "../../trust/project.ts";
import { removeServer } from "../servers/own_servers.ts";
import { savedSelection } from "../sharing/saved.ts";
import { changeSelection } from "../sharing/sharing.ts";
import { editEntry, namedEntriesOf, type PlacedEntry, placeOf, setEntry } from "./entries.ts";
import { forgetOriginalsOf, hasOriginals } from "./originals.ts";

export interface Removal extends ReturnType<typeof removeServer> {
  /** The entries that went with it. */
  entries: { agent: string; name: string; config: string }[];
}

/** The agents' entries go first, so that a failure never leaves one that names a server which has gone. */
export async function removeEverywhere(home: Home, name: string, project?: Project): Promise<Removal> {
  // No agent's entry names a project's server.
  if (project) return { ...removeServer(home, name, project), entries: [] };
  const state = readState(home);
  const inventory = (): Promise<Inventory> =>
    takeInventory(serverOwners(home, state), savedSelection(home, "servers"), []);
  const server = (await inventory()).servers.find(({ origin }) => isOwn(origin) && origin.name === name);
  // A config that cannot be read stops this only if it may have an entry for the server.
  const named = await Promise.all(
    AGENTS.map((agent) =>
      namedEntriesOf(home, agent, state).catch((error) => hasOriginals(home, agent) ? Promise.reject(error) : [])
    ),
  );
  const copies = await Promise.all(
    server?.entries.filter(({ pointsTo }) => !pointsTo).map((entry) => placeOf(entry, state)) ?? [],
  );
  const entries = [
    ...named.flat().filter((placed) => placed.server === name),
    ...copies.filter((placed) => placed !== undefined),
  ];

  const gone: PlacedEntry[] = [];
  let removed: ReturnType<typeof removeServer> = { variables: [] };
  try {
    for (const placed of entries) {
      await editEntry(
        home,
        placed,
        (format, { text, value }) => withoutValue(format, text, placed.path, undefined, value),
      );
      gone.push(placed);
    }
    // With its definition deleted by hand, only its entries are left to remove.
    if (server || entries.length === 0) removed = removeServer(home, name);
  } catch (error) {
    for (const placed of gone) await setEntry(home, { ...placed, entry: {} }, placed.entry);
    throw error;
  }
  forgetOriginalsOf(home, name);
  forgetCopyOf(home, name);
  // A plugin's copy of it, or an agent's namesake, would otherwise be shared in its place.
  const aliases = [name, ...server?.entries.map((entry) => entry.name) ?? []];
  const successors = (await inventory()).shared.map(({ reference }) => reference).filter((each) =>
    !isOwn(each) && aliases.includes(each.name)
  );
  if (successors.length > 0) {
    changeSelection(home, "servers", (saved) => ({
      ...saved,
      exclude: [...saved.exclude, ...successors.map(({ name }) => name)],
    }));
  }
  return { ...removed, entries: entries.map(({ agent, name, config }) => ({ agent: agent.name, name, config })) };
}
