// The survey role: looks once at the agents' skills or servers, and sends a report.
import { join } from "node:path";
import { attempt, namesIn, realPathOf, statOf } from "../base/files.ts";
import { messageOf, ProblemError } from "../base/problem.ts";
import { Home } from "../home/home.ts";
import { openLog } from "../home/log.ts";
import { type Selection, selectionOf, type ShareKind } from "../home/selection.ts";
import { SettingsFile } from "../home/settings.ts";
import { readState } from "../home/state.ts";
import { openParentChannel } from "../process/parent.ts";
import type { SharedServer } from "../servers/shared_server.ts";
import type { SurveyReport } from "./survey.ts";

/** A listing that no entry has needed for this long is deleted. */
const UNUSED_LISTING_MS = 7 * 24 * 3600_000;

function currentSelection(home: Home, kind: ShareKind): Selection {
  const { settings, problems } = new SettingsFile(home).read();
  if (!settings) throw new ProblemError(problems[0]);
  return selectionOf(settings, kind);
}

async function surveySkills(home: Home): Promise<SurveyReport> {
  const { syncSkills } = await import("../skills/sync.ts");
  const { changes, problems, watch } = syncSkills(home, () => currentSelection(home, "skills"));
  const log = openLog(home);
  for (const { action, path, target } of changes) {
    log(action === "link" ? `Linked skill ${path} to ${target}` : `Unlinked skill ${path}`);
  }
  return { servers: [], problems, watch };
}

async function surveyServers(home: Home, previous: SharedServer[]): Promise<SurveyReport> {
  const [{ takeInventory }, { entryFiles, REWRITE_MS }, { listingsFolder }, { serverOwners }] = await Promise.all([
    import("../servers/inventory.ts"),
    import("../servers/entries.ts"),
    import("../servers/listings.ts"),
    import("../servers/own_list.ts"),
  ]);
  const agents = serverOwners(home, readState(home));
  let inventory = await takeInventory(agents, currentSelection(home, "servers"), previous);
  const isAsBefore = (server: SharedServer): boolean =>
    inventory.shared.some((now) => JSON.stringify(now) === JSON.stringify(server));
  // What seems to have gone or changed may be in a file that is being written.
  if (inventory.unreadable.length > 0 || !previous.every(isAsBefore)) {
    await new Promise((resolve) => setTimeout(resolve, REWRITE_MS));
    inventory = await takeInventory(agents, currentSelection(home, "servers"), previous);
  }
  const { shared, unreadable, problems } = inventory;
  removeUnusedListings(listingsFolder(home), shared);
  const paths = [...new Set(agents.flatMap(entryFiles).flatMap((path) => [path, realPathOf(path) ?? path]))];
  return {
    servers: shared,
    problems: [...unreadable, ...problems],
    watch: { folders: paths.filter((path) => statOf(path)?.isDirectory), paths },
  };
}

function removeUnusedListings(folder: string, shared: SharedServer[]): void {
  const keys = new Set(shared.map(({ reference }) => reference.key));
  for (const name of namesIn(folder)) {
    const path = join(folder, name);
    const age = Date.now() - (statOf(path)?.mtime?.getTime() ?? 0);
    if (!keys.has(name.split(".")[0]) && age > UNUSED_LISTING_MS) attempt(() => Deno.removeSync(path));
  }
}

export async function main([kind, root]: string[]): Promise<void> {
  const home = new Home(root);
  const asked = Promise.withResolvers<SharedServer[]>();
  const send = openParentChannel(asked.resolve, () => Deno.exit(0));
  const previous = await asked.promise;
  const report = await (kind === "skills" ? surveySkills(home) : surveyServers(home, previous)).catch((error) => {
    const problem = error instanceof ProblemError ? error.problem : {
      file: root,
      message: `Cannot share ${kind}: ${messageOf(error)}`,
      hint: "Fix that, and run `mcp-discovery restart`.",
    };
    return { servers: previous, problems: [problem], watch: { folders: [], paths: [] } };
  });
  send(JSON.stringify(report));
}
