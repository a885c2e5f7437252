// Where a server's variables come from.
import type { VariablesFile } from "../../agents/dialect.ts";
import type { Template } from "../../agents/variables.ts";
import { readBounded } from "../../base/file_cache.ts";
import { attempt, decodeText } from "../../base/files.ts";
import { formatPlace, isError, type Problem, ProblemError } from "../../base/problem.ts";
import { type Dotenv, type Environment, parseDotenv, STRAY_LINE, valuesOn } from "../../home/dotenv.ts";
import { readDotenv, readDotenvs } from "../../home/environment.ts";
import type { Home } from "../../home/home.ts";
import { plainValues, readValues, type ServerValues, valuesPath } from "../../home/server_values.ts";
import { inMainCheckout, localScopeOf, Project } from "../../trust/project.ts";
import { mapSettings } from "../client/oauth/settings.ts";
import { ServerFailure } from "../failure.ts";
import { definingProject, type Definition, type ServerEntry } from "./definition.ts";
import { isOwn } from "./own_list.ts";

/** The variables that a server's references can be filled in from, apart from its own values. */
export interface Sources {
  /** What its owner has in its own `.env` or settings. */
  owners: Environment;
  /** The user's `.env`, and over it that of the project whose files define the server. */
  dotenv: Environment;
  /** Mistakes in those files that have cost a variable. */
  mistakes: Problem[];
}

export function sourcesOf(
  { home, project, caller }: { home: Home; project?: Project; caller: Environment },
  ownersFile: VariablesFile | undefined,
): Sources {
  const { variables: dotenv, problems } = readDotenvs(home, project?.dotenv);
  const owners = ownersFile && attempt(() => readVariables(ownersFile, { ...caller, ...dotenv }));
  const mistakes = [...problems.filter(costsVariable), ...owners?.problems ?? []];
  return { owners: owners?.variables ?? {}, dotenv, mistakes };
}

/** The file of a server's own values. */
export function valuesFileOf(home: Home, { name, project }: Pick<ServerEntry, "name" | "project">): string {
  if (!project) return valuesPath(home, name);
  // A server in local scope was written by the user, so its values are kept in the home, not in the project.
  const place = new Project(project.root);
  return project.isLocal ? valuesPath(home, name, localScopeOf(place)) : valuesPath(place, name);
}

/** What is stored for one server alone. Throws a `ServerFailure` if its file cannot be used. */
export function storedValues(home: Home, entry: ServerEntry): ServerValues {
  const project = definingProject(entry);
  try {
    if (!project) return { ...markedValues(home, entry), ...readValues(valuesFileOf(home, entry)) };
    // Git does not copy an ignored file to a new worktree.
    const main = inMainCheckout(project);
    return { ...main && projectValues(main, entry), ...projectValues(project, entry) };
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    const { problem, problem: { message, hint } } = error;
    throw new ServerFailure({ reason: `cannot have its values from ${formatPlace(problem)}. ${message}`, hint });
  }
}

/** None if its file cannot be used. */
export function storedNames(home: Home, entry: ServerEntry): string[] {
  return Object.keys(attempt(() => storedValues(home, entry)) ?? {});
}

function projectValues(project: Project, entry: ServerEntry): Environment {
  const file = valuesPath(project, entry.name);
  const values = readValues(file);
  const plain = plainValues(values);
  if (Object.keys(plain).length === Object.keys(values).length) return { ...markedValues(project, entry), ...plain };
  // A repository can commit this file, and `trust` has not shown the command.
  const message = "A project's file may not name a command to run.";
  throw new ProblemError({ file, message, hint: "Store the value itself, with `mcp-discovery server set`." });
}

/** What release 0.1 left for it in `.env`, until `setup` moves that to its file. */
function markedValues({ dotenv }: Home | Project, entry: ServerEntry): Environment {
  const { marked } = readDotenv(dotenv);
  if (marked.length === 0 || !entry.definition || entry.project?.isLocal) return {};
  const named = variablesNamedBy(entry.definition);
  return valuesOn(marked.filter(({ name, server }) => named.has(name) && (isOwn(entry) || server === entry.name)));
}

/** The variables that a definition refers to. */
export function variablesNamedBy(definition: Definition): Set<string> {
  const templates: (Template | undefined)[] = [];
  if (definition.transport === "stdio") {
    const { command, args, env, cwd, envFile } = definition;
    templates.push(command, ...args, ...Object.values(env), cwd, envFile);
  } else {
    templates.push(definition.url, ...Object.values(definition.headers), definition.caFile);
    if (definition.oauth) mapSettings(definition.oauth, (template) => templates.push(template));
  }
  return new Set(
    templates.flat().flatMap((part) => typeof part === "object" && "variable" in part ? part.variable : []),
  );
}

/** The variables that its command line takes from its environment: `docker run -e NAME`, and `sh -c 'run $NAME'`. */
export function variablesReadBy(definition: Definition): string[] {
  if (definition.transport !== "stdio") return [];
  const line = definition.args.flat().filter((part) => typeof part === "string").join(" ");
  const uses = line.matchAll(/(?<!\S)(?:-e ?|--env[= ])([A-Z_][A-Z\d_]+)(?!\S)|\$\{?([A-Z_][A-Z\d_]*)/g);
  return [...new Set(uses.map(([, forwarded, expanded]) => forwarded ?? expanded))];
}

/** Those that it refers to or reads. A server that we cannot run has no definition, and uses none. */
export function variablesUsedBy(definition: Definition | undefined): string[] {
  return definition ? [...new Set([...variablesNamedBy(definition), ...variablesReadBy(definition)])] : [];
}

export function readFile(path: string): Uint8Array {
  const bytes = attempt(() => readBounded(path));
  if (bytes) return bytes;
  throw new ServerFailure({ reason: `needs the file ${path}, which cannot be read`, hint: "Put the file back." });
}

/** Reads an agent's file of variables, or an `envFile`. Its problems are only those that cost a variable. */
export function readVariables({ path, parse }: VariablesFile, environment: Environment = {}): Omit<Dotenv, "marked"> {
  if (parse) return { variables: parse(decodeText(readFile(path)), environment), problems: [] };
  const { variables, marked, problems } = parseDotenv(readFile(path), path);
  return { variables: { ...variables, ...valuesOn(marked) }, problems: problems.filter(costsVariable) };
}

function costsVariable(problem: Problem): boolean {
  return isError(problem) && problem.code !== STRAY_LINE;
}
