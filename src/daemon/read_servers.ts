// One look at the user's servers, or at a project's. It runs in the daemon's sharing child.
import { join } from "node:path";
import { attempt, namesIn, realPathOf, statOf } from "../base/files.ts";
import { isSameJson } from "../base/json.ts";
import { sleep } from "../base/waiting.ts";
import type { Home } from "../home/home.ts";
import type { Selection } from "../home/selection.ts";
import { readState } from "../home/state.ts";
import { readAllLists } from "../projects/list.ts";
import { takeProjectInventory } from "../projects/servers.ts";
import { entryFiles, type Owner } from "../servers/config/declarations.ts";
import { REWRITE_MS } from "../servers/config/entries.ts";
import { type Inventory, referenceOf, takeInventory } from "../servers/config/inventory.ts";
import { keepCopyOf } from "../servers/config/named_server.ts";
import { serverOwners } from "../servers/config/own_list.ts";
import { readLocalScopes } from "../servers/config/project_owners.ts";
import { listingsFolder } from "../servers/listing/listings.ts";
import { isUpstream, serverOf, type SharedServer } from "../servers/shared_server.ts";
import type { Project } from "../trust/project.ts";
import type { AgentScanReport } from "./sharing_child.ts";

/** A listing that no entry has needed for this long is deleted. */
const UNUSED_LISTING_MS = 7 * 24 * 3600_000;
/** What a server said in one folder is forgotten after this long, as the folder may have gone. */
const FOLDER_LISTING_MS = 60 * 24 * 3600_000;

export async function scanServers(
  home: Home,
  selection: () => Selection,
  previous: SharedServer[],
): Promise<AgentScanReport> {
  const state = readState(home);
  const owners = serverOwners(home, state);
  const inventory = await settled(() => takeInventory(owners, selection(), previous), previous);
  for (const { origin, entries } of inventory.servers) {
    if (origin.definition && entries.some(({ pointsTo }) => pointsTo)) keepCopyOf(home, origin.name);
  }
  removeUnusedListings(listingsFolder(home), () => [
    ...inventory.shared.map(({ reference }) => reference),
    ...inventory.servers.flatMap((server) => referenceOf(server) ?? []),
    ...serversOfProjects(home).map(({ reference }) => reference),
  ]);
  return { ...reportOf(inventory, owners), localScopes: await readLocalScopes(state) };
}

export async function scanProjectServers(
  home: Home,
  project: Project,
  selection: () => Selection,
  previous: SharedServer[],
): Promise<AgentScanReport> {
  const state = readState(home);
  const inventory = await settled(
    () => takeProjectInventory(home, project, { state, selection: selection(), previous }),
    previous,
  );
  // The user's agent scan says when a local scope has changed. The rest of that file changes all the time.
  const followed = inventory.owners.filter(({ project }) => !project!.isLocal);
  return { ...reportOf(inventory, followed), claims: inventory.claims };
}

/** What seems to have gone or changed may be in a file that is being written, and gets a second look. */
async function settled<T extends Inventory>(take: () => Promise<T>, previous: SharedServer[]): Promise<T> {
  const inventory = await take();
  const isAsBefore = (server: SharedServer): boolean => inventory.shared.some((now) => isSameJson(now, server));
  if (inventory.unreadable.length === 0 && previous.every(isAsBefore)) return inventory;
  await sleep(REWRITE_MS);
  return await take();
}

function reportOf({ shared, unreadable, problems }: Inventory, followed: Owner[]): AgentScanReport {
  const paths = [...new Set(followed.flatMap(entryFiles).flatMap((path) => [path, realPathOf(path) ?? path]))];
  return {
    servers: shared,
    problems: [...unreadable, ...problems],
    watch: { folders: paths.filter((path) => statOf(path)?.isDirectory), paths },
  };
}

/** As last published. They keep their listings while their projects are closed. */
function serversOfProjects(home: Home): SharedServer[] {
  return readAllLists(home).flatMap(({ content }) => content.sources.filter(isUpstream).map(serverOf));
}

function removeUnusedListings(folder: string, inUse: () => { key: string }[]): void {
  const ageOf = (name: string): number => Date.now() - (statOf(join(folder, name))?.mtime?.getTime() ?? 0);
  const old = namesIn(folder).filter((name) => ageOf(name) > UNUSED_LISTING_MS);
  const keys = new Set(old.length > 0 ? inUse().map(({ key }) => key) : []);
  for (const name of old) {
    const [key, next] = name.split(".");
    const isUnused = next === "json" ? !keys.has(key) : ageOf(name) > FOLDER_LISTING_MS;
    if (isUnused) attempt(() => Deno.removeSync(join(folder, name)));
  }
}
