import { formatPlace, formatProblem, type Problem } from "../base/problem.ts";
import { compareText } from "../base/text.ts";
import type { CatalogContent, DescribedSource, Tool } from "../catalog/types.ts";
import { isToolFile } from "../runtimes/file_kinds.ts";
import { isUpstream } from "../servers/shared_server.ts";
import { findSurplus } from "./capacity.ts";

export interface Ingredients {
  sources: DescribedSource[];
  /** Sources that have probably been deleted. They give their ids up, so that renaming a file is no clash. */
  leaving: ReadonlySet<string>;
  /** The last list, which says who holds each id. */
  previous: CatalogContent;
  isDisabled(id: string): boolean;
  toolsDirs: string[];
  /** Problems that belong to no source. */
  problems: Problem[];
}

/** Makes one list of all the sources' tools. */
export function assemble({ sources, leaving, previous, isDisabled, toolsDirs, problems }: Ingredients): CatalogContent {
  const sorted = sources.toSorted((a, b) => compareText(a.source.id, b.source.id));
  const holders = new Map([...previous.tools, ...previous.disabledTools].map(({ id, source }) => [id, source]));
  // A shared server never displaces a file's tool.
  const servers = new Set(sorted.filter(({ source }) => isUpstream(source)).map(({ source }) => source.id));
  const rank = ({ id, source }: Tool): number =>
    (servers.has(source) ? 3 : 0) + (leaving.has(source) ? 2 : holders.get(id) === source ? 0 : 1);

  const winners: Tool[] = [];
  const shadowedTools: Tool[] = [];
  const clashes: Problem[] = [];
  for (const rivals of Map.groupBy(sorted.flatMap(({ tools }) => tools), ({ id }) => id).values()) {
    const [winner, ...losers] = rivals.sort((a, b) => rank(a) - rank(b));
    winners.push(winner);
    shadowedTools.push(...losers);
    clashes.push(...losers.filter(({ source }) => !leaving.has(source)).map((loser) => clash(loser, winner)));
  }
  // Tools that are listed stay listed, however many a new file brings.
  const enabled = winners.filter(({ id }) => !isDisabled(id)).sort((a, b) => rank(a) - rank(b));
  const { surplus, problems: overflows } = findSurplus(enabled);
  winners.sort((a, b) => compareText(a.id, b.id));

  // A tool file answers for the helpers that it imports.
  const imported = new Set(sorted.flatMap(({ source }) => source.files.slice(1).map(({ path }) => path)));
  const ownProblems = sorted.flatMap(({ source }) =>
    source.problems.length > 0 && (isToolFile(source.id) || !imported.has(source.files[0].path)) ? source.problems : []
  );
  // Every file that imports a broken helper reports the same thing.
  const distinct = new Map(
    [...problems, ...ownProblems, ...clashes, ...overflows].map((problem) => [formatProblem(problem), problem]),
  );
  return {
    tools: winners.filter((tool) => !isDisabled(tool.id) && !surplus.has(tool)),
    disabledTools: winners.filter(({ id }) => isDisabled(id)),
    shadowedTools: [...shadowedTools, ...surplus],
    sources: sorted.map(({ source }) => source),
    problems: [...distinct.values()],
    toolsDirs,
  };
}

/** Undoes `assemble`: every tool that each source defined, listed or not, by the source's id. */
export function toolsBySource({ tools, disabledTools, shadowedTools }: CatalogContent): Map<string, Tool[]> {
  return Map.groupBy([...tools, ...disabledTools, ...shadowedTools], ({ source }) => source);
}

function clash(loser: Tool, winner: Tool): Problem {
  return {
    file: loser.source,
    line: loser.line,
    message: `The id "${loser.id}" is already used by ${formatPlace({ file: winner.source, line: winner.line })}.`,
    hint: "Give one of them another id.",
  };
}
