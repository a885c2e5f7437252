import { dirname, join } from "node:path";
import { attempt } from "../base/files.ts";
import { type Problem, ProblemError, UserError } from "../base/problem.ts";
import type { Catalog } from "../catalog/types.ts";
import type { Runtimes } from "../runtimes/registry.ts";
import { isUnderReview } from "../trust/admit.ts";
import { forgetApproval, recordApproval } from "../trust/approvals.ts";
import { type Package, sha256 } from "./archive.ts";
import { describeFiles, problemsAmong, refusal } from "./describe.ts";
import { inspect, type InspectedFile, moveProblem } from "./inspect.ts";
import { type InstalledPackage, packagesByFile, placeOf, writeFiles, writeRecord } from "./installed.ts";
import { encodeManifest, pathsOf, quote } from "./manifest.ts";
import { labelOf, skillsIn } from "./names.ts";
import type { MissingNeed } from "./needs.ts";
import type { LocalPackages } from "./local_packages.ts";
import { Staging } from "./staging.ts";
import { findChanges, findObstacles, hasHash } from "./changes.ts";

/** A package that has been read, though none of it has run. */
export interface Candidate extends Package {
  toolFiles: InspectedFile[];
  skills: string[];
}

export interface InstallPlan {
  folder: string;
  previous: InstalledPackage | undefined;
  /** This very package is installed, and whole. */
  isInPlace: boolean;
  /** The user's own files in the folder. */
  kept: string[];
}

export async function examine(found: Package, { context }: Runtimes): Promise<Candidate> {
  const { manifest } = found;
  const refuse = (reason: string): UserError => new UserError(`Refusing ${labelOf(manifest)}: ${reason}`);
  let toolFiles: InspectedFile[];
  try {
    toolFiles = await inspect(found.files, context);
  } catch (error) {
    throw error instanceof ProblemError ? refuse(`it has a problem.\n${error.message}`) : error;
  }
  const listed = new Set(manifest.tools.map(({ file }) => file));
  const [odd] = new Set(toolFiles.map(({ path }) => path)).symmetricDifference(listed);
  if (odd !== undefined) throw refuse(`its manifest and its files disagree on whether ${quote(odd)} has tools.`);
  return { ...found, toolFiles, skills: skillsIn(pathsOf(manifest)) };
}

/** Changes nothing. Throws if installing would take what is someone else's: a file, an id or a skill's name. */
export function planInstall(candidate: Candidate, local: LocalPackages, catalog: Catalog): InstallPlan {
  const { manifest, skills } = candidate;
  const { folder, installed: previous } = local.locate(manifest.name);
  const isOthers = attempt(() => Deno.lstatSync(folder))?.isDirectory === false ||
    local.packages.some((other) => other.folder === folder && other !== previous);
  if (isOthers) throw new UserError(`Cannot install ${labelOf(manifest)}: ${folder} is in the way. Move it elsewhere.`);

  const { edited, added, missing } = findChanges(folder, previous?.manifest);
  const incoming = new Map(manifest.files.map(({ path, sha256 }) => [placeOf(path), sha256]));
  const hint = "Move it elsewhere or delete it, then install again.";
  const conflicts: Problem[] = [
    ...edited.filter((place) => !hasHash(join(folder, place), incoming.get(place) ?? ""))
      .map((place) => ({ file: join(folder, place), message: "This has been edited since it was installed.", hint })),
    ...findObstacles(folder, added, [...incoming.keys()])
      .map((place) => ({ file: join(folder, place), message: "This is yours, and the package needs its name.", hint })),
    ...skills.filter((skill) => local.skills.stateOf(skill, folder) === "taken")
      .map((skill) => ({ file: local.skills.pathOf(skill), message: "The package has a skill of this name.", hint })),
    ...findTakenIds(candidate, previous, catalog),
  ];
  if (conflicts.length > 0) throw refusal(`Cannot install ${labelOf(manifest)}. Nothing was changed.`, conflicts);

  const isSame = previous !== undefined &&
    sha256(encodeManifest(previous.manifest)) === sha256(encodeManifest(manifest));
  const isLinked = skills.every((skill) => local.skills.stateOf(skill, folder) === "linked");
  return { folder, previous, isInPlace: isSame && isLinked && missing.length === 0, kept: added };
}

function findTakenIds({ manifest }: Candidate, previous: InstalledPackage | undefined, catalog: Catalog): Problem[] {
  const wanted = new Set(manifest.tools.map(({ id }) => id));
  const replaced = packagesByFile(previous ? [previous] : []);
  return [...catalog.tools, ...catalog.disabledTools].filter(({ id, source }) =>
    wanted.has(id) && !replaced.has(source)
  )
    .map(({ id, source, line }) => ({
      file: source,
      line,
      message: `The id "${id}" is in use here.`,
      hint: "Give this tool another id or remove it, then install again.",
    }));
}

/**
 * Loads the package out of sight, which is the first time that its code runs, and puts it in place if it is what it
 * said. `replan` is asked at the last moment, as loading may take minutes.
 */
export async function install(
  candidate: Candidate,
  local: LocalPackages,
  { runtimes, missing, replan }: { runtimes: Runtimes; missing: MissingNeed[]; replan(): Promise<InstallPlan> },
): Promise<void> {
  const { folder, kept } = await replan();
  Deno.mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  using staging = new Staging(folder);
  const build = (options: { durable: boolean }): void => {
    staging.startAfresh();
    writeFiles(staging.folder, candidate.files, options);
    writeRecord(staging.folder, candidate.manifest);
  };

  // The user has agreed to run these bytes, so they do not wait for `approve` as well.
  const { home } = runtimes.context;
  const approved = isUnderReview(folder, home) ? candidate.files : [];
  const approveIn = (folder: string): void =>
    approved.forEach(({ path, bytes }) => recordApproval(join(folder, placeOf(path)), bytes, home));

  build({ durable: false });
  staging.keep(kept);
  approveIn(staging.folder);
  await tryOut(candidate, runtimes, staging.folder, new Set(missing.flatMap(({ files }) => files)))
    .finally(() => approved.forEach(({ path }) => forgetApproval(join(staging.folder, placeOf(path)), home)));
  // Built anew, so that what is installed is the package and not whatever its code made of the folder.
  build({ durable: true });
  staging.keep((await replan()).kept);
  for (const skill of candidate.skills) local.skills.link(skill, folder);
  approveIn(folder);
  staging.commit();
}

/** `unloadable` files are known to lack something, which the user has been told. */
async function tryOut(
  { manifest, toolFiles }: Candidate,
  runtimes: Runtimes,
  folder: string,
  unloadable: Set<string>,
): Promise<void> {
  const paths = toolFiles.map(({ path }) => path).filter((path) => !unloadable.has(path));
  const sources = await describeFiles(runtimes, paths.map((path) => join(folder, placeOf(path))));
  const problems = problemsAmong(sources).map((problem) => moveProblem(problem, folder, manifest.name));
  if (problems.length > 0) throw refusal(`${labelOf(manifest)} does not load here. Nothing was changed.`, problems);

  const idsOf = (tools: { id: string }[]): string => tools.map(({ id }) => id).sort().join(", ");
  const listed = Map.groupBy(manifest.tools, ({ file }) => file);
  for (const [index, path] of paths.entries()) {
    const [found, promised] = [idsOf(sources[index].tools), idsOf(listed.get(path)!)];
    if (found === promised) continue;
    throw new UserError(`Refusing ${labelOf(manifest)}: ${path} defines ${found}, but its manifest says ${promised}.`);
  }
}
