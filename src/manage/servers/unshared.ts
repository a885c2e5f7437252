// The user's own servers that are shared with nobody. The daemon neither lists nor publishes them, but named entries
// run them, and our switches apply there.
import { UserError } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";
import type { Home } from "../../home/home.ts";
import { referenceOf, type Server, takeInventory } from "../../servers/config/inventory.ts";
import { ownList } from "../../servers/config/own_list.ts";
import { explainFault } from "../../servers/failure.ts";
import { learnServer } from "../../servers/listing/learn.ts";
import { idPrefix, type ServerReference } from "../../servers/shared_server.ts";
import { savedSelection } from "../sharing/saved.ts";

async function ownServers(home: Home): Promise<Server[]> {
  return (await takeInventory([ownList(home)], savedSelection(home, "servers"), [])).servers;
}

export async function unsharedServers(home: Home): Promise<ServerReference[]> {
  return (await ownServers(home)).filter(({ shared }) => !shared).flatMap((server) => referenceOf(server) ?? []);
}

/** For a tool that is not listed: what to do if its id begins as those of such a server do. */
export async function adviceOnUnshared(home: Home, id: string): Promise<string | undefined> {
  const names = (await ownServers(home)).filter(({ isSelected }) => !isSelected).map(({ origin }) => origin.name);
  const name = names.find((each) => id.startsWith(idPrefix(each)));
  return name &&
    `The server "${name}" is not shared. To call it from here, run \`mcp-discovery share servers ${shellWord(name)}\`.`;
}

/** Starts each once, to learn its tools. Throws a `UserError` that names those that failed. */
export async function listUnshared(home: Home, names: string[]): Promise<void> {
  const wanted = (await unsharedServers(home)).filter(({ name }) => names.includes(name));
  const options = { variables: Deno.env.toObject(), isForced: true };
  const faults = await Promise.all(
    wanted.map(async (reference) => {
      const { fault } = await learnServer(home, reference, options) ?? {};
      return fault ? explainFault(reference.name, fault) : [];
    }),
  );
  if (faults.flat().length > 0) throw new UserError(faults.flat().join("\n"));
}
