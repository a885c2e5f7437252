// What `share`, `unshare`, `setup` and `teardown` do to the settings and the links.
import { basename, dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { matcher } from "../../base/glob.ts";
import { ProblemError } from "../../base/problem.ts";
import type { Home } from "../../home/home.ts";
import { type Selection, selects, type ShareKind } from "../../home/selection.ts";
import { editSettingsList } from "../../home/settings_edit.ts";
import type { State } from "../../home/state.ts";
import { inspectSkills, type SkillsReport, syncSkills } from "../../skills/sync.ts";
import type { Action } from "../setup/plan.ts";

const MOST_NAMED = 5;

export const EVERYTHING: Selection = { include: ["*"], exclude: [] };
export const NOTHING: Selection = { include: [], exclude: [] };

export function including({ include, exclude }: Selection, patterns: string[], aliases: string[] = []): Selection {
  const isNamed = matcher([...patterns, ...aliases]);
  const added = patterns.filter((pattern) => !matcher(include)(pattern));
  return { include: [...new Set([...include, ...added])], exclude: exclude.filter((entry) => !isNamed(entry)) };
}

export function excluding({ include, exclude }: Selection, patterns: string[], aliases: string[] = []): Selection {
  const isNamed = matcher([...patterns, ...aliases]);
  const rest = { include: include.filter((entry) => !isNamed(entry)), exclude };
  // What a wider pattern would still cover has to be excluded.
  const isCovered = (pattern: string): boolean =>
    /[*?]/.test(pattern) ? rest.include.some((entry) => /[*?]/.test(entry)) : selects(rest, pattern);
  return { ...rest, exclude: [...new Set([...exclude, ...[...patterns, ...aliases].filter(isCovered)])] };
}

export function saveSelection(home: Home, kind: ShareKind, { include, exclude }: Selection): void {
  // Narrowing comes first, so that the daemon never sees more shared than either the old or the new settings say.
  editSettingsList(home, ["share", kind, "exclude"], (list) => [...new Set([...list, ...exclude])]);
  editSettingsList(home, ["share", kind, "include"], () => include);
  editSettingsList(home, ["share", kind, "exclude"], () => exclude);
}

export function planSelection(
  home: Home,
  kind: ShareKind,
  [before, after]: [Selection, Selection],
  description: string,
): Action[] {
  return isDeepStrictEqual(before, after) ? [] : [{ description, apply: () => saveSelection(home, kind, after) }];
}

/** One action for each folder that changes. `state` is as it will be by the time they are applied. */
export function planLinking(home: Home, selection: Selection, state: State): Action[] {
  if (selection.include.length === 0 && !state.skills) return [];
  let outcome: SkillsReport | undefined;
  const { changes } = inspectSkills(home, selection, state);
  const groups = [...Map.groupBy(changes, ({ action, path }) => `${action} ${dirname(path)}`).values()];
  return groups.map((group) => {
    const [{ action, path }] = group;
    const names = inBrief(group.map((change) => basename(change.path)));
    return {
      description: action === "link"
        ? `Link skills into ${dirname(path)}: ${names}`
        : `Remove our links from ${dirname(path)}: ${names}`,
      apply(): void {
        outcome ??= syncSkills(home, () => selection);
        const problem = outcome.problems.find(({ file }) => group.some((change) => change.path === file));
        if (problem) throw new ProblemError(problem);
      },
    };
  });
}

export function inBrief(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return rest > 1 ? `${names.slice(0, MOST_NAMED).join(", ")} and ${rest} more` : names.join(", ");
}
