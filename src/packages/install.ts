import { dirname, join } from "node:path";
import { attempt } from "../base/files.ts";
import { type Problem, ProblemError, UserError } from "../base/problem.ts";
import type { Catalog } from "../catalog/types.ts";
import type { Runtimes } from "../runtimes/registry.ts";
import { isUnderReview } from "../trust/admit.ts";
import { forgetApproval, recordApproval } from "../trust/approvals.ts";
import { type Package, sha256 } from "./archive.ts";
import { findChanges, findObstacles, hasHash, hashesByPlace, isDataGitignore, lasting } from "./changes.ts";
import { describeFiles, problemsAmong, refusal } from "./describe.ts";
import { inspect, type InspectedFile, moveProblem } from "./inspect.ts";
import { type InstalledPackage, packagesByFile, placeOf, writeFiles, writeRecord } from "./installed.ts";
import type { LocalPackages } from "./local_packages.ts";
import { encodeManifest, type Manifest, pathsOf, quote, skillFoldersOf } from "./manifest.ts";
import { labelOf, TOOLS } from "./names.ts";
import { listTools } from "./pack.ts";
import { Staging } from "./staging.ts";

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
  /** The package's files that the user has edited, and that the new version leaves as they were. */
  keptEdits: string[];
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
  // A repository has no manifest of its own, so its tools are known only once they have loaded.
  if (odd !== undefined && !manifest.source) {
    throw refuse(`its manifest and its files disagree on whether ${quote(odd)} has tools.`);
  }
  return { ...found, toolFiles, skills: [...skillFoldersOf(manifest).keys()] };
}

/** Changes nothing. Throws if installing would take what is someone else's: a file, an id or a skill's name. */
export function planInstall(candidate: Candidate, local: LocalPackages, catalog: Catalog): InstallPlan {
  const { manifest, skills } = candidate;
  const { folder, installed: previous } = local.locate(manifest.name);
  const isOthers = attempt(() => Deno.lstatSync(folder))?.isDirectory === false ||
    local.packages.some((other) => other.folder === folder && other !== previous);
  if (isOthers) throw new UserError(`Cannot install ${labelOf(manifest)}: ${folder} is in the way. Move it elsewhere.`);

  const changes = findChanges(folder, previous?.manifest);
  const { edited, missing } = changes;
  const added = changes.added.filter((place) => !isDataGitignore(place));
  const [before, incoming] = [hashesByPlace(previous?.manifest), hashesByPlace(manifest)];
  const hint = "Move it elsewhere or delete it, then install again.";
  const differing = edited.filter((place) => !hasHash(join(folder, place), incoming.get(place) ?? ""));
  const keptEdits = manifest.source ? differing.filter((place) => incoming.get(place) === before.get(place)) : [];
  const conflicts: Problem[] = [
    ...[...new Set(differing).difference(new Set(keptEdits))]
      .map((place) => ({ file: join(folder, place), message: "This has been edited since it was installed.", hint })),
    ...findObstacles(folder, added, [...incoming.keys()])
      .map((place) => ({ file: join(folder, place), message: "This is yours, and the package needs its name.", hint })),
    ...skills.filter((skill) => local.skills.stateOf(skill, folder) === "taken")
      .map((skill) => ({ file: local.skills.pathOf(skill), message: "The package has a skill of this name.", hint })),
    ...(manifest.servers ?? []).filter(({ name }) => local.servers.isTaken(name, folder)).map(({ name }) => ({
      file: local.servers.config,
      message: `The package has a server "${name}", and so has this list.`,
      hint: "Rename or remove yours, then install again.",
    })),
    ...findTakenIds(candidate, previous, catalog),
  ];
  if (conflicts.length > 0) throw refusal(`Cannot install ${labelOf(manifest)}. Nothing was changed.`, conflicts);

  const isLinked = skills.every((skill) => local.skills.stateOf(skill, folder) === "linked") &&
    local.servers.unlinked(manifest, folder).length === 0;
  const isInPlace = previous !== undefined && isSamePackage(previous.manifest, manifest) && isLinked &&
    missing.length === 0;
  return { folder, previous, isInPlace, kept: lasting(changes), keptEdits };
}

/** A repository's tools are left out, as they are added to its record when they load. */
export function isSamePackage(a: Manifest, b: Manifest): boolean {
  const hashOf = (manifest: Manifest): string =>
    sha256(encodeManifest(manifest.source ? { ...manifest, tools: [] } : manifest));
  return hashOf(a) === hashOf(b);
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

export interface InstallOptions {
  runtimes: Runtimes;
  /** Tool files that go in without being loaded, as the user has been told. */
  unloadable: Set<string>;
  /** Whether to bring back the links to skills and servers that the user has removed. */
  restoresLinks: boolean;
  /** Asked at the last moment, as loading may take minutes. */
  replan(candidate: Candidate): Promise<InstallPlan>;
}

/**
 * Loads the package out of sight, which is the first time that its code runs, and puts it in place if it is what it
 * said. Gives the manifest that was recorded.
 */
export async function install(candidate: Candidate, local: LocalPackages, options: InstallOptions): Promise<Manifest> {
  const { runtimes, unloadable, restoresLinks, replan } = options;
  const { folder, kept, previous } = await replan(candidate);
  Deno.mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  using staging = new Staging(folder);
  let { manifest } = candidate;
  const build = (options: { durable: boolean }): void => {
    staging.startAfresh();
    writeFiles(staging.folder, candidate.files, options);
    writeRecord(staging.folder, manifest);
  };
  const incoming = new Set(pathsOf(manifest).map(placeOf));
  const keep = (places: string[]): void => {
    for (const place of incoming.intersection(new Set(places))) Deno.removeSync(join(staging.folder, place));
    staging.keep(places);
  };

  // The user has agreed to run these bytes, so they do not wait for `approve` as well.
  const { home } = runtimes.context;
  const code = candidate.files.filter(({ path }) => path.startsWith(TOOLS));
  const approved = isUnderReview(folder, home) ? code : [];
  const approveIn = (folder: string, files: Package["files"]): void =>
    files.forEach(({ path, bytes }) => recordApproval(join(folder, placeOf(path)), bytes, home));

  const loadable = candidate.toolFiles.map(({ path }) => path).filter((path) => !unloadable.has(path));
  if (loadable.length > 0) {
    build({ durable: false });
    keep(kept);
    approveIn(staging.folder, approved);
    manifest = await tryOut(candidate, loadable, runtimes, staging.folder)
      .finally(() => approved.forEach(({ path }) => forgetApproval(join(staging.folder, placeOf(path)), home)));
  }

  // Built anew, so that what is installed is the package and not whatever its code made of the folder.
  build({ durable: true });
  const plan = await replan({ ...candidate, manifest });
  keep([...plan.kept, ...plan.keptEdits]);

  const known = restoresLinks ? undefined : previous?.manifest;
  const knownSkills = known && skillFoldersOf(known);
  for (const [skill, path] of skillFoldersOf(manifest)) {
    if (!knownSkills?.has(skill)) local.skills.link(skill, folder, path);
  }
  const isNew = (server: string): boolean => !known?.servers?.some(({ name }) => name === server);
  local.servers.link(local.servers.unlinked(manifest, folder).filter(isNew), folder);
  approveIn(folder, approved.filter(({ path }) => !plan.keptEdits.includes(placeOf(path))));
  staging.commit();
  return manifest;
}

/** Gives the manifest, with the tools that were found if it came from a repository. */
async function tryOut(candidate: Candidate, paths: string[], runtimes: Runtimes, folder: string): Promise<Manifest> {
  const { manifest } = candidate;
  const sources = await describeFiles(runtimes, paths.map((path) => join(folder, placeOf(path))));
  const problems = problemsAmong(sources).map((problem) => moveProblem(problem, folder, manifest.name));
  if (problems.length > 0) throw refusal(`${labelOf(manifest)} does not load here. Nothing was changed.`, problems);
  if (manifest.source) {
    const permissions = new Map(candidate.toolFiles.map(({ path, permissions }) => [path, permissions]));
    const tools = paths.flatMap((path, index) => listTools(sources[index], path, permissions.get(path)));
    return { ...manifest, tools };
  }

  const idsOf = (tools: { id: string }[]): string => tools.map(({ id }) => id).sort().join(", ");
  const listed = Map.groupBy(manifest.tools, ({ file }) => file);
  for (const [index, path] of paths.entries()) {
    const [found, promised] = [idsOf(sources[index].tools), idsOf(listed.get(path)!)];
    if (found === promised) continue;
    throw new UserError(`Refusing ${labelOf(manifest)}: ${path} defines ${found}, but its manifest says ${promised}.`);
  }
  return manifest;
}
