// What the user has chosen to share, and what was last published of it.
import { ProblemError } from "../../base/problem.ts";
import { readCatalog } from "../../catalog/reader.ts";
import type { Home } from "../../home/home.ts";
import { isInUseBy, type Selection, selectionOf, type ShareKind } from "../../home/selection.ts";
import { type Settings, SettingsFile } from "../../home/settings.ts";
import { readState, type State } from "../../home/state.ts";
import { ProjectListFile } from "../../projects/list.ts";
import { takeProjectInventory } from "../../projects/servers.ts";
import { type Inventory, takeInventory } from "../../servers/config/inventory.ts";
import { serverOwners } from "../../servers/config/own_list.ts";
import { isUpstream, serverOf, type SharedServer } from "../../servers/shared_server.ts";
import { Project } from "../../trust/project.ts";

export function savedSettings(home: Home): Settings {
  const { settings, problems } = new SettingsFile(home).read();
  if (!settings) throw new ProblemError({ ...problems[0], hint: "Fix the file first." });
  return settings;
}

export function savedSelection(home: Home, kind: ShareKind): Selection {
  return selectionOf(savedSettings(home), kind);
}

/** Whether the settings ask for anything of this kind. */
export function isInUse(home: Home, kind: ShareKind): boolean {
  return isInUseBy(savedSettings(home), kind);
}

/** As last published. */
export function sharedServers(home: Home, project?: Project): SharedServer[] {
  const list = project ? new ProjectListFile(home, project).read()?.content : readCatalog(home);
  return list?.sources.filter(isUpstream).map(serverOf) ?? [];
}

/** The servers in the user's list and in agents' configs. `state` and `selection` may be as a plan will leave them. */
export function usersInventory(
  home: Home,
  state: State = readState(home),
  selection: Selection = savedSelection(home, "servers"),
): Promise<Inventory> {
  return takeInventory(serverOwners(home, state), selection, sharedServers(home));
}

/** The servers that exist in one project only. Without trust, those are the ones in local scope. */
export function projectInventory(
  home: Home,
  project: Project,
  state: State = readState(home),
  selection: Selection = savedSelection(home, "servers"),
): Promise<Inventory> {
  return takeProjectInventory(home, project, { state, selection, previous: sharedServers(home, project) });
}
