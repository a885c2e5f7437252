import { FileHashes } from "../base/file_hashes.ts";
import { formatProblem, type Problem, UserError } from "../base/problem.ts";
import { type CatalogContent, type DescribedSource, EMPTY_CATALOG } from "../catalog/types.ts";
import { assemble } from "../daemon/assemble.ts";
import { Describer } from "../daemon/describer.ts";
import { fileKindOf } from "../runtimes/file_kinds.ts";
import type { Runtimes } from "../runtimes/registry.ts";

/** Loads tool files as the daemon would. This runs their top level, and waits for the work that it begins. */
export async function describeFiles(runtimes: Runtimes, paths: string[]): Promise<DescribedSource[]> {
  const describer = new Describer(runtimes, new FileHashes());
  const { signal } = new AbortController();
  const described = await Promise.all(
    paths.map((id) => describer.describe({ id, runtime: fileKindOf(id)!.runtime }, undefined, signal)),
  );
  await runtimes.finish();
  return described;
}

/** The problems of these sources, alone and with one another. `previous` says who holds each id. */
export function problemsAmong(sources: DescribedSource[], previous: CatalogContent = EMPTY_CATALOG): Problem[] {
  const rest = { leaving: new Set<string>(), previous, toolsDirs: [], problems: [] };
  return assemble({ sources, isDisabled: () => false, ...rest }).problems;
}

export function refusal(reason: string, problems: Problem[]): UserError {
  return new UserError([reason, ...problems.map(formatProblem)].join("\n"));
}
