// What is particular to a package's Python files.
import { dirname, extname } from "node:path";
import { getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { decodeText, isWithin } from "../base/files.ts";
import { parseJson } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { messageOf, ProblemError, UserError } from "../base/problem.ts";
import type { Source } from "../catalog/types.ts";
import { readHeader, rejectPermissions } from "../runtimes/python/comments.ts";
import { findUv, INSTALL_UV } from "../runtimes/python/dependencies.ts";
import { Environments } from "../runtimes/python/environments.ts";
import { type PythonLaunch, pythonProcess, unpackRuntime } from "../runtimes/python/launch.ts";
import { runToEnd } from "../process/run.ts";
import type { RuntimeContext } from "../runtimes/runtime.ts";

export interface PythonNeeds {
  /** From the file's PEP 723 header. uv installs them. */
  requirements: string[];
  /** What a file with no header imports, beyond its helpers and the standard library. */
  modules: { module: string; package: string; isInstalled: boolean }[];
  /** A program without which this machine cannot load the file. */
  lacks?: { what: string; hint: string };
}

/** Runs none of the file, and installs nothing. `folder` is the package's. */
export async function readPythonNeeds(file: string, folder: string, context: RuntimeContext): Promise<PythonNeeds> {
  const { home, environment } = context;
  const text = decodeText(Deno.readFileSync(file));
  rejectPermissions(file, text);
  const requirements = readRequirements(file, text);
  if (requirements) {
    const lacksUv = requirements.length > 0 && !findUv(environment());
    return { requirements, modules: [], ...lacksUv && { lacks: { what: "uv", hint: `${INSTALL_UV}.` } } };
  }

  let python: string;
  try {
    ({ python } = await new Environments(context).choose(file, []));
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    const { message, hint } = error.problem;
    return { requirements: [], modules: [], lacks: { what: "Python", hint: `${message} ${hint}` } };
  }
  unpackRuntime(home);
  const launch = pythonProcess("needs", { python, toolsFolder: folder }, home, environment());
  const { failure, stdout } = await runToEnd({ ...launch, args: [...launch.args, file] }, LIMITS.loadSeconds);
  const modules = parseJson(stdout.trim().split("\n").at(-1)!);
  if (Array.isArray(modules)) return { requirements: [], modules };
  const message = `Cannot read this file's imports: ${python} ${failure ?? "gave no answer"}.`;
  throw new ProblemError({ file, message, hint: "Run `mcp-discovery doctor`." });
}

/** Undefined for a file with no header. */
function readRequirements(file: string, text: string): string[] | undefined {
  const header = readHeader(file, text);
  if (!header) return undefined;
  try {
    const { dependencies = [] } = getStaticTOMLValue(parseTOML(header.toml)) as { dependencies?: unknown };
    if (Array.isArray(dependencies) && dependencies.every((item) => typeof item === "string")) return dependencies;
    throw new Error("dependencies is not a list of strings");
  } catch (error) {
    const hint = `Write it as in: # dependencies = ["requests>=2"]`;
    throw new ProblemError({ file, line: header.line, message: `Cannot read this header: ${messageOf(error)}.`, hint });
  }
}

/** Those of the files that a source depends on which are its author's: not an environment's, or an installed module. */
export function ownPythonFiles(source: Source, paths: string[]): string[] {
  const [own] = paths;
  const folders = [dirname(own), toolsFolderOf(source) ?? dirname(own)];
  const isHelper = (path: string): boolean => extname(path) === ".py" && folders.some((f) => isWithin(path, f));
  return paths.filter((path) => path === `${own}.lock` || isHelper(path));
}

/**
 * A helper may be imported by its place in the tools folder, as in `from lib.text import wrap`. Once installed, the
 * package's folder stands in for that one, so the package has to start there.
 */
export function pythonImportRoot(source: Source, [own, ...others]: string[]): string | undefined {
  const root = toolsFolderOf(source);
  const helpers = others.filter((path) => extname(path) === ".py");
  if (root !== undefined && isWithin(own, root)) return helpers.length > 0 ? root : undefined;
  const borrowed = helpers.find((path) => !isWithin(path, dirname(own)));
  if (borrowed === undefined) return undefined;
  throw new UserError(`${own} imports ${borrowed} from the tools folder, but is not in it. Move one beside the other.`);
}

function toolsFolderOf({ launch }: Source): string | undefined {
  return (JSON.parse(launch) as PythonLaunch).toolsFolder;
}
