// Makes and removes our links. state.json records each, and nothing that it does not record is ever removed.
import { dirname, resolve } from "node:path";
import { attempt, removeIfEmpty, unlessMissing } from "../base/files.ts";
import { messageOf, type Problem } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import { type State, updateState } from "../home/state.ts";
import type { Links, Plan } from "./plan.ts";

export interface LinkChange {
  action: "link" | "unlink";
  path: string;
  target: string;
}

export function leadsTo(path: string, target: string): boolean {
  const found = attempt(() => Deno.readLinkSync(path));
  // Windows gives a junction's target in its long form.
  return found !== undefined && resolve(dirname(path), found.replace(/^\\\\\?\\(?=\w:)/, "")) === target;
}

/** The recorded links that are still as we made them. One that was replaced or redirected is the user's. */
export function ourLinks({ skills }: State): Links {
  return new Map(Object.entries(skills?.links ?? {}).filter(([path, target]) => leadsTo(path, target)));
}

/** A recorded link that is no longer as we made it was removed by someone else. */
export function reservedPaths({ skills }: State, existing: Links): Set<string> {
  return new Set([
    ...skills?.reserved ?? [],
    ...Object.keys(skills?.links ?? {}).filter((path) => !existing.has(path)),
  ]);
}

export function changesBetween(existing: Links, wanted: Links): LinkChange[] {
  const missingFrom = (from: Links, links: Links, action: LinkChange["action"]): LinkChange[] =>
    [...links].filter(([path, target]) => from.get(path) !== target).map(([path, target]) => ({
      action,
      path,
      target,
    }));
  return [...missingFrom(wanted, existing, "unlink"), ...missingFrom(existing, wanted, "link")];
}

/** Returns the changes that were made, and a problem for each of the others. */
export function applyChanges(
  home: Home,
  changes: LinkChange[],
  { links, reserved }: Pick<Plan, "links" | "reserved">,
): { made: LinkChange[]; problems: Problem[] } {
  const made: LinkChange[] = [];
  const problems: Problem[] = [];
  const carryOut = (change: LinkChange, work: () => void): void => {
    try {
      work();
      made.push(change);
    } catch (error) {
      const verb = change.action === "link" ? "make" : "remove";
      const message = `Cannot ${verb} this link to a skill: ${messageOf(error)}`;
      problems.push({ file: change.path, message, hint: "Check the folder's permissions." });
    }
  };
  const { link = [], unlink = [] } = Object.groupBy(changes, ({ action }) => action);
  for (const change of unlink) {
    carryOut(change, () => leadsTo(change.path, change.target) && unlessMissing(() => Deno.removeSync(change.path)));
  }
  // Recorded first, so that being killed here cannot leave a link that we would never remove.
  if (link.length > 0) updateState(home, (state) => record(state, link));
  for (const change of link) {
    carryOut(change, () => {
      Deno.mkdirSync(dirname(change.path), { recursive: true });
      // A junction needs no special rights.
      Deno.symlinkSync(change.target, change.path, { type: Deno.build.os === "windows" ? "junction" : "dir" });
    });
  }
  updateState(home, (state) => {
    const now = ourLinks(state);
    const failed = new Set(problems.map(({ file }) => file));
    const removedSincePlan = [...links.keys()].filter((path) => !now.has(path) && !failed.has(path));
    tidy(state, now, [...reserved, ...removedSincePlan].sort());
  });
  return { made, problems };
}

function record(state: State, added: LinkChange[]): void {
  const { links, folders } = state.skills ??= { links: {}, folders: [] };
  for (const { path, target } of added) {
    links[path] = target;
    for (let folder = dirname(path); !attempt(() => Deno.lstatSync(folder)); folder = dirname(folder)) {
      if (folder === dirname(folder)) break;
      if (!folders.includes(folder)) folders.push(folder);
    }
  }
}

/** Forgets links that are gone, and removes the folders that we made for them once nothing is in them. */
function tidy(state: State, links: Links, reserved: string[]): void {
  const folders = (state.skills?.folders ?? []).toSorted((a, b) => b.length - a.length).filter((folder) => {
    removeIfEmpty(folder);
    return attempt(() => Deno.lstatSync(folder).isDirectory);
  });
  state.skills = links.size + folders.length + reserved.length > 0
    ? { links: Object.fromEntries(links), folders, reserved }
    : undefined;
}
