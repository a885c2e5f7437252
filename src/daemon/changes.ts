import { formatProblem } from "../base/problem.ts";
import type { CatalogContent, Source, Tool } from "../catalog/types.ts";
import { gained } from "../trust/narrowing.ts";
import { formatGrants } from "../trust/permissions.ts";

/** The lines for the log that tell how one list differs from the last. */
export function describeChanges(last: CatalogContent, next: CatalogContent): string[] {
  // After a save, nearly every tool is the same object in the same place.
  const [before, after] = [[last, next], [next, last]].map(([one, other]) => ({
    ...one,
    tools: one.tools.filter((tool, index) => tool !== other.tools[index]),
  }));
  const byId = (...tools: Tool[][]): Map<string, Tool> => new Map(tools.flat().map((tool) => [tool.id, tool]));
  const [known, wasListed, isListed] = [
    byId(before.tools, before.disabledTools),
    byId(before.tools),
    byId(after.tools),
  ];
  const oldProblems = new Set(before.problems.map(formatProblem));
  const isNewOrEdited = ({ id, lastModified }: Tool): boolean => wasListed.get(id)?.lastModified !== lastModified;
  return [
    ...[...after.tools, ...after.disabledTools].filter(({ id }) => !known.has(id))
      .map(({ id, source }) => `Discovered tool ${id} in ${source}`),
    ...after.tools.filter(isNewOrEdited).map(({ id }) => `Registered tool ${id}`),
    ...before.tools.filter(({ id }) => !isListed.has(id)).map(({ id }) => `Removed tool ${id}`),
    ...widenedRights(last.sources, next.sources),
    ...after.problems.map(formatProblem).filter((text) => !oldProblems.has(text)).map((text) => `Problem: ${text}`),
  ];
}

function widenedRights(last: Source[], next: Source[]): string[] {
  const confined = new Map(
    last.filter((source, index) => source.permissions && source !== next[index]).map(
      ({ id, permissions }) => [id, permissions!],
    ),
  );
  return next.filter(({ id }) => confined.has(id)).flatMap(({ id, permissions }) => {
    const more = permissions ? formatGrants(gained(confined.get(id)!, permissions)) : "all of your rights";
    return more ? [`Rights widened: ${id} now has ${more}`] : [];
  });
}
