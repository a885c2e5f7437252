// Installs a package in two steps: one that changes nothing and runs nothing, and one for after the user's yes.
import { dirname, isAbsolute, join, sep } from "node:path";
import { isWithin } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { formatProblem, type Problem } from "../../base/problem.ts";
import { DaemonClient } from "../../daemon/client/client.ts";
import type { Home } from "../../home/home.ts";
import { selects } from "../../home/selection.ts";
import { readValues, valuesPath } from "../../home/server_values.ts";
import {
  type Candidate,
  examine,
  install,
  type InstallPlan,
  isSamePackage,
  planInstall,
} from "../../packages/install.ts";
import type { InstalledPackage } from "../../packages/installed.ts";
import { LocalPackages } from "../../packages/local_packages.ts";
import type { Manifest } from "../../packages/manifest.ts";
import { findMissingNeeds } from "../../packages/needs.ts";
import { ServerLinks } from "../../packages/server_links.ts";
import { Toolbox } from "../../session/toolbox.ts";
import { syncProjectSkills } from "../../skills/project.ts";
import { guardedPaths } from "../../trust/guarded.ts";
import type { Project } from "../../trust/project.ts";
import { trustOf } from "../../trust/record.ts";
import { applyFollowUp } from "../plan.ts";
import { refreshServers } from "../refresh.ts";
import { removeServer } from "../servers/own_servers.ts";
import { planAsking } from "../servers/passing_on.ts";
import { overviewOf } from "../sharing/overview.ts";
import { savedSelection } from "../sharing/saved.ts";
import { projectServersOverview } from "../sharing/servers_overview.ts";
import { trustOwnServer } from "../trust/trust.ts";
import type { Fetched } from "./from_repository.ts";
import { type Preview, previewOf } from "./preview.ts";

export interface Installed {
  tools: string[];
  /** `tools` is absent while a server is still starting. `keptBy` are the agents that have it themselves. */
  servers: { name: string; tools?: string[]; needsSignIn: boolean; keptBy: string[] }[];
  /** Skills that reach no agent until the user shares them. */
  unsharedSkills: string[];
  /** It is in a project that is not trusted, so nothing of it has run. */
  waitsForTrust: boolean;
  /** What was changed in agents' configs for its servers. It applies from their next start. */
  agentChanges: string[];
  problems: Problem[];
}

export interface Proposal {
  preview: Preview;
  /** There is nothing to do. */
  isInPlace: boolean;
  /** Runs the package's code for the first time, and installs exactly what was shown. */
  carryOut(): Promise<Installed>;
}

/** An update leaves out the skills and servers whose links the user has removed. Installing again brings them back. */
export async function proposeInstall(
  daemon: DaemonClient,
  found: Fetched,
  { project, isUpdate = false }: { project?: Project; isUpdate?: boolean } = {},
): Promise<Proposal> {
  const { home } = daemon;
  const withToolbox = async <T>(work: (toolbox: Toolbox) => Promise<T>): Promise<T> => {
    const toolbox = new Toolbox(daemon, { cwd: project?.root });
    return await work(toolbox).finally(() => toolbox.close());
  };
  const planOn = async (candidate: Candidate, local: LocalPackages, toolbox: Toolbox): Promise<InstallPlan> => {
    await toolbox.daemon.refresh();
    const catalog = toolbox.daemon.catalog();
    // A project's tool may take the id of one of the user's.
    const isRival = ({ source }: { source: string }): boolean => !project || isWithin(source, project.tools);
    const [tools, disabledTools] = [catalog.tools.filter(isRival), catalog.disabledTools.filter(isRival)];
    return planInstall(candidate, local, { ...catalog, tools, disabledTools });
  };

  // The lock on packages is not held while the question waits for an answer.
  const { candidate, plan, missing, environment } = await withToolbox(async (toolbox) => {
    const candidate = await examine(found, toolbox.runtimes);
    const plan = await LocalPackages.use(home, (local) => planOn(candidate, local, toolbox), project);
    const missing = findMissingNeeds(candidate.toolFiles, candidate.manifest, plan.folder, toolbox.environment());
    return { candidate, plan, missing, environment: { ...toolbox.variables, ...toolbox.ownVariables() } };
  });
  const { folder, previous } = plan;
  const preview = previewOf(candidate, plan, {
    missing,
    guarded: guardedPaths(home, daemon.catalog().sources),
    leftOut: found.leftOut ?? [],
    variablesFor: (server) =>
      new Set(Object.keys({ ...environment, ...readValues(valuesPath(project ?? home, server)) })),
  });

  const carryOut = (): Promise<Installed> =>
    withToolbox(async (toolbox) => {
      const waitsForTrust = !!project && !trustOf(project, home);
      const unloadable = waitsForTrust
        ? candidate.toolFiles.map(({ path }) => path)
        : missing.flatMap(({ files }) => files);
      project?.create();
      const manifest = await LocalPackages.use(home, async (local) => {
        const manifest = await install(candidate, local, {
          runtimes: toolbox.runtimesFor(folder),
          unloadable: new Set(unloadable),
          restoresLinks: !isUpdate,
          replan: (candidate) => planOn(candidate, local, toolbox),
        });
        removeServersOf(local, folder, manifest, project);
        return manifest;
      }, project);
      if (waitsForTrust) {
        return { tools: [], servers: [], unsharedSkills: [], waitsForTrust, agentChanges: [], problems: [] };
      }
      return await bringIntoUse(toolbox, daemon, { folder, manifest }, project);
    });
  const isCurrent = isUpdate && !!previous && hasSameContent(previous.manifest, candidate.manifest);
  return { preview, isInPlace: plan.isInPlace || isCurrent, carryOut };
}

/** Most commits of a large repository change nothing that was installed from it. */
function hasSameContent(a: Manifest, b: Manifest): boolean {
  return isSamePackage(a, { ...b, version: a.version, source: a.source, plugin_sources: a.plugin_sources });
}

async function bringIntoUse(
  toolbox: Toolbox,
  daemon: DaemonClient,
  { folder, manifest }: InstalledPackage,
  project: Project | undefined,
): Promise<Installed> {
  const { home } = daemon;
  const links = new ServerLinks(home, project ?? home).linksInto(folder);
  const selection = savedSelection(home, "skills");
  if (project) {
    for (const name of links.keys()) await trustOwnServer(home, project, name);
    syncProjectSkills(home, project, () => selection);
  }
  // Codex and Hermes give a server none of the shell's variables that our entry does not ask for.
  const asked = await applyFollowUp(home, links.size > 0 ? await planAsking(home) : { actions: [] });
  await toolbox.daemon.refresh({}, { timeoutMs: 1000 * LIMITS.downloadSeconds });
  await Promise.all(links.keys().map((name) => refreshServers(daemon, name, project?.root)));
  const overview = links.size === 0
    ? undefined
    : await (project ? projectServersOverview(home, project) : overviewOf(home, "servers"));
  const servers = overview?.items.filter(({ isOwn, name }) => isOwn && links.has(name)) ?? [];
  const catalog = toolbox.daemon.catalog();
  const tools = catalog.tools.filter(({ source }) => isWithin(source, folder) && isAbsolute(source));
  const problems = [
    ...catalog.problems.filter(({ file }) => isWithin(file, folder)),
    ...project ? [] : await skillProblems(home, manifest.skills),
    ...servers.flatMap(({ problems = [] }) => problems),
    ...tools.flatMap((tool) => toolbox.missingVariables(tool)),
    ...asked.problems,
  ];
  return {
    tools: tools.map(({ id }) => id),
    servers: servers.map(({ name, toolIds, needsSignIn = false, keptBy = [] }) => ({
      name,
      tools: toolIds,
      needsSignIn,
      keptBy,
    })),
    unsharedSkills: project ? [] : manifest.skills.filter((name) => !selects(selection, name)),
    waitsForTrust: false,
    agentChanges: asked.done,
    problems: [...new Map(problems.map((problem) => [formatProblem(problem), problem])).values()],
  };
}

/** What is wrong with the skills of these names, such as that an agent has a different one of its own. */
async function skillProblems(home: Home, names: string[]): Promise<Problem[]> {
  if (names.length === 0) return [];
  const { items, problems } = await overviewOf(home, "skills");
  const folders = new Set(items.filter(({ name }) => names.includes(name)).map(({ path }) => path));
  return problems.filter(({ file }) => folders.has(dirname(file)));
}

/** Takes those that the package in `folder` no longer has out of the list, with their stored values. */
function removeServersOf(local: LocalPackages, folder: string, now: Manifest | undefined, project?: Project): string[] {
  const isGone = ([, server]: [string, string]): boolean => !now?.servers?.some(({ name }) => name === server);
  const names = [...local.servers.linksInto(folder)].filter(isGone).map(([name]) => name);
  for (const name of names) removeServer(local.home, name, project);
  return names;
}

export interface Uninstalled {
  name: string;
  version: string;
  servers: string[];
  /** The paths that stay, as the user has edited or added them. */
  edited: string[];
  added: string[];
}

export async function uninstall(home: Home, name: string, project?: Project): Promise<Uninstalled> {
  const { folder, manifest, kept, servers } = await LocalPackages.use(home, (local) => {
    const removed = local.uninstall(name);
    return { ...removed, servers: removeServersOf(local, removed.folder, undefined, project) };
  }, project);
  if (project && trustOf(project, home)) syncProjectSkills(home, project, () => savedSelection(home, "skills"));
  await new DaemonClient(home).refresh();
  // One path for a node_modules, not thousands.
  const added = [...new Set(kept.added.map((place) => join(folder, place.split(sep)[0])))];
  return { name, version: manifest.version, servers, edited: kept.edited.map((place) => join(folder, place)), added };
}
