// What trusting a project would bring into use. Finding that out runs nothing, and asks no server.
import { join, relative } from "node:path";
import type { Template } from "../../agents/variables.ts";
import { attempt, isWithin, namesIn, statOf, targetOf } from "../../base/files.ts";
import type { Problem } from "../../base/problem.ts";
import { compareText, showCommand } from "../../base/text.ts";
import { isIgnoredName } from "../../daemon/folders.ts";
import { expandPath, type Home } from "../../home/home.ts";
import { readState, type State } from "../../home/state.ts";
import { type Definition, definitionHash, type ServerEntry } from "../../servers/config/definition.ts";
import { readVariables, storedNames, variablesUsedBy } from "../../servers/config/variables.ts";
import { readAll } from "../../servers/config/inventory.ts";
import { projectOwners } from "../../servers/config/project_owners.ts";
import { spell } from "../../servers/config/summary.ts";
import { findSkills } from "../../skills/find.ts";
import { ourLinks } from "../../skills/links.ts";
import { mapProjectRoots } from "../../skills/roots.ts";
import type { Project } from "../../trust/project.ts";
import { trustOf } from "../../trust/record.ts";
import { isSignedIn } from "../servers/sign_in_state.ts";

/** Nobody reads a longer list. Links that lead outside are shown however many files there are. */
const MOST_FILES = 200;

export interface ShownPath {
  /** From the project's root. A folder whose contents are not listed ends with a slash. */
  path: string;
  /** Where it really is, if a link takes it out of the project. */
  leads_outside: string | null;
}

export interface ShownServer extends ShownPath {
  name: string;
  /** What `trustProject` records. */
  hash: string;
  approved: boolean;
  /** Its whole command line or address, as written. Null if it cannot be run here, and `note` says why. */
  runs: string | null;
  note: string | null;
  /** Its variables, headers, folder and sign-in settings, as written. */
  settings: string[];
  /** The variables that it refers to, and whether the user's own `.env` has each. */
  variables: { name: string; in_your_env: boolean }[];
  /** The files whose content it is given. */
  reads: string[];
  /** Whether the user has signed in to it, under this name and in this project. */
  sign_in: "yours" | null;
}

/** Every text in it may be the project's own. */
export interface TrustPreview {
  root: string;
  trusted: boolean;
  /** The main checkout, for a git worktree that has its trust. */
  inherited_from: string | null;
  review: boolean;
  files: ShownPath[];
  more_files: number;
  /** The names in its `.env`, and in its servers' files of values. */
  variables: string[];
  servers: ShownServer[];
  skills: (ShownPath & { name: string })[];
  problems: Problem[];
}

export async function previewTrust(home: Home, project: Project): Promise<TrustPreview> {
  const [state, trust] = [readState(home), trustOf(project, home)];
  const owners = projectOwners(home, state, project).filter(({ project }) => !project!.isLocal);
  const { entries, unreadable, problems } = await readAll(owners);
  const all = filesOf(project);
  const files = all.filter(({ leads_outside }, index) => index < MOST_FILES || leads_outside);
  return {
    root: project.root,
    trusted: trust !== undefined,
    inherited_from: trust && trust.root !== project.root ? trust.root : null,
    review: trust?.review ?? false,
    files,
    more_files: all.length - files.length,
    variables: [...variablesIn(project.dotenv), ...entries.flatMap((entry) => storedNames(home, entry))],
    servers: entries.filter(({ isEnabled }) => isEnabled).map((entry) => showServer(home, project, entry)),
    skills: skillsOf(project, state),
    problems: [...unreadable.values(), ...problems],
  };
}

function showPath({ root }: Project, path: string): ShownPath {
  const real = attempt(() => targetOf(path)) ?? path;
  return { path: relative(root, path), leads_outside: isWithin(real, root) ? null : real };
}

/** Helpers and data too. It does not enter what a scan does not, such as a `.venv`, nor follow a link outside. */
function filesOf(project: Project): ShownPath[] {
  const entered = new Set<string>();
  const visit = (path: string, mayEnter = true): ShownPath[] => {
    if (!attempt(() => Deno.lstatSync(path))) return [];
    const shown = showPath(project, path);
    if (!statOf(path)?.isDirectory) return [shown];
    if (!mayEnter || shown.leads_outside || entered.has(targetOf(path))) return [{ ...shown, path: `${shown.path}/` }];
    entered.add(targetOf(path));
    return namesIn(path).sort(compareText).flatMap((name) => visit(join(path, name), !isIgnoredName(name)));
  };
  return [project.config, project.dotenv, project.secrets, project.tools].flatMap((path) => visit(path));
}

function variablesIn(path: string): string[] {
  return Object.keys(attempt(() => readVariables({ path }))?.variables ?? {});
}

function showServer(home: Home, project: Project, entry: ServerEntry): ShownServer {
  const { name, config, definition, obstacle } = entry;
  const hash = definitionHash(entry);
  const [words, settings] = definition ? templatesOf(definition) : [[], []];
  const parts = [...words, ...settings.map(([, template]) => template)].flat().filter((part) =>
    typeof part !== "string"
  );
  const usersOwn = new Set(variablesIn(home.dotenv));
  const envFile = definition?.transport === "stdio" ? definition.envFile : undefined;

  return {
    name,
    ...showPath(project, config),
    hash,
    approved: trustOf(project, home)?.definitions.includes(hash) ?? false,
    runs: definition ? showCommand(words.map(spell)) : null,
    note: obstacle ?? null,
    settings: settings.map(([label, template]) => `${label}${spell(template)}`),
    variables: variablesUsedBy(definition).map((name) => ({ name, in_your_env: usersOwn.has(name) })),
    reads: [
      ...parts.flatMap((part) => "file" in part ? part.file : []),
      ...envFile ? [fileNamedBy(envFile, project)] : [],
    ]
      .map((path) => attempt(() => targetOf(path)) ?? path),
    sign_in: isSignedIn(home, entry) ? "yours" : null,
  };
}

function fileNamedBy(template: Template, { root }: Project): string {
  return expandPath(spell(template).replaceAll("${workspaceFolder}", () => root), root);
}

/** What it runs, and the rest with labels. Nothing is hidden: a value can decide what runs as surely as a command. */
function templatesOf(definition: Definition): [Template[], [label: string, Template][]] {
  const labelled = (table: object, label: (key: string) => string): [string, Template][] =>
    Object.entries(table).filter(([, value]) => value).map(([key, value]) => [label(key), value]);
  if (definition.transport === "stdio") {
    const { command, args, env, cwd, envFile } = definition;
    return [[command, ...args], [
      ...labelled(env, (key) => `env ${key}=`),
      ...labelled({ cwd, envFile }, (key) => `${key} `),
    ]];
  }
  const { url, headers, oauth = {}, caFile } = definition;
  return [[url], [
    ...labelled(headers, (key) => `header ${key}: `),
    ...labelled(oauth, (key) => `oauth ${key} `),
    ...labelled({ caFile }, (key) => `${key} `),
  ]];
}

function skillsOf(project: Project, state: State): TrustPreview["skills"] {
  const ours = ourLinks(state, project);
  return findSkills(mapProjectRoots(project, state).roots, (path) => ours.has(path)).sightings
    .map(({ name, root, route }) => ({ name, ...showPath(project, join(root.aliases[0], ...route.names)) }));
}
