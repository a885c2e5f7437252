// Names of skills and servers that match nothing here: in a command, or in the settings, as after a clone of the home.
import { matcher } from "../base/glob.ts";
import { didYouMean } from "../base/nearest.ts";
import { type Problem, UserError } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import type { Selection, ShareKind } from "../home/selection.ts";
import type { Item } from "./sharing/item.ts";

/** The first plain name that is not known. A pattern may be meant for what comes later. */
export function findTypo(patterns: string[], known: string[]): string | undefined {
  return patterns.find((pattern) => !/[*?]/.test(pattern) && !known.includes(pattern));
}

/** `kind` is "skill" or "server". `causes` say why one that exists may not have been found. */
export function refuseUnknown(kind: string, patterns: string[], known: string[], causes: string[] = []): void {
  const typo = findTypo(patterns, known);
  if (typo === undefined) return;
  throw new UserError([`No agent has a ${kind} "${typo}".${didYouMean(typo, known)}`, ...causes].join("\n"));
}

/** A warning for each name or pattern in `share` that is no skill's or server's here. */
export function unmatchedNames(home: Home, kind: ShareKind, selection: Selection, items: Item[]): Problem[] {
  const known = items.flatMap(({ aliases }) => aliases);
  const named = [selection, ...Object.values(selection.agents ?? {})].flatMap((
    { include, exclude },
  ) => [...include, ...exclude]);
  return [...new Set(named)].filter((name) => name !== "*" && !known.some(matcher([name]))).map((name) => ({
    file: home.config,
    message: `"${name}" in share.${kind} matches nothing on this machine.${didYouMean(name, known)}`,
    hint: `Remove it, or run \`mcp-discovery adopt ${kind}\` with its name on the machine that has it.`,
    code: "unmatched-name",
    severity: "warning",
  }));
}
