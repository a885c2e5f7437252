// Most saves change what a tool says or does, and nothing that bears on any other. Those need no new `assemble`.
import type { CatalogContent, DescribedSource, Source, Tool } from "../catalog/types.ts";
import { findSurplus } from "./capacity.ts";

/** What `assemble` would make of `after`, given the `list` that it made of `before`. Undefined if it takes more. */
export function reassemble(
  list: CatalogContent,
  before: DescribedSource[],
  after: DescribedSource[],
): CatalogContent | undefined {
  if (before.length !== after.length || list.shadowedTools.length > 0) return undefined;
  const successors = new Map<Source | Tool, Source | Tool>();
  for (const [index, next] of after.entries()) {
    const last = before[index];
    if (next === last) continue;
    if (!isInterchangeable(last, next)) return undefined;
    successors.set(last.source, next.source);
    last.tools.forEach((tool, index) => successors.set(tool, next.tools[index]));
  }
  const renew = <Entry extends Source | Tool>(entries: Entry[]): Entry[] =>
    entries.map((entry) => successors.get(entry) as Entry | undefined ?? entry);
  const tools = renew(list.tools);
  if (findSurplus(tools).surplus.size > 0) return undefined;
  return { ...list, tools, disabledTools: renew(list.disabledTools), sources: renew(list.sources) };
}

function isInterchangeable(a: DescribedSource, b: DescribedSource): boolean {
  const outline = ({ source: { id, files, problems }, tools }: DescribedSource): string =>
    JSON.stringify([id, files.map(({ path }) => path), problems, tools.map(({ id }) => id)]);
  return outline(a) === outline(b);
}
