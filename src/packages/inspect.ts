// Learns what a package's tool files ask for by reading them. None of their code runs, and the manifest has no say.
import { join, relative, sep } from "node:path";
import { MISSING_HASH } from "../base/file_hashes.ts";
import { decodeText, isWithin } from "../base/files.ts";
import { type Problem, ProblemError } from "../base/problem.ts";
import type { Permissions } from "../trust/permissions.ts";
import { isPackageLookup } from "../trust/review.ts";
import { permissionsOf } from "../runtimes/deno/confinement/declaration.ts";
import { ModuleGraph, type PackageImport } from "../runtimes/deno/module_graph.ts";
import { fileKindOf, isToolFile } from "../runtimes/file_kinds.ts";
import type { RuntimeContext } from "../runtimes/runtime.ts";
import type { PackedFile } from "./archive.ts";
import { placeOf, writeFiles } from "./installed.ts";
import { TOOLS } from "./names.ts";
import { type PythonNeeds, readPythonNeeds } from "./python.ts";

export interface InspectedFile {
  /** As in the archive. */
  path: string;
  /** Undefined for a file with all of the user's rights. */
  permissions: Permissions | undefined;
  imports: Pick<PackageImport, "specifier" | "name">[];
  python?: PythonNeeds;
}

/** One for each file that the daemon would load. Throws a `ProblemError`, whose place is as in the archive. */
export async function inspect(files: PackedFile[], context: RuntimeContext): Promise<InspectedFile[]> {
  const code = files.filter(({ path }) => path.startsWith(TOOLS));
  const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "mcp-package-" }));
  try {
    writeFiles(folder, code);
    const inspected: InspectedFile[] = [];
    for (const { path, bytes } of code.filter(({ path }) => isToolFile(path))) {
      const file = join(folder, placeOf(path));
      const { runtime, marker } = fileKindOf(file)!;
      const unconfined = { path, permissions: undefined, imports: [] };
      if (runtime === "deno") inspected.push({ path, ...inspectModule(file, folder) });
      else if (runtime === "python") {
        inspected.push({ ...unconfined, python: await readPythonNeeds(file, folder, context) });
      } else if (marker.test(decodeText(bytes))) inspected.push(unconfined);
    }
    return inspected;
  } catch (error) {
    throw error instanceof ProblemError ? new ProblemError(moveProblem(error.problem, folder, "tools")) : error;
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

function inspectModule(file: string, folder: string): Omit<InspectedFile, "path"> {
  const graph = new ModuleGraph(file, { followImports: true });
  // Even a confined file may read what it imports, so an import of "../../.env" would be a right that nobody was shown.
  const outsider = graph.files.find(({ path }) => !isWithin(path, folder) && !isPackageLookup(path));
  if (outsider) {
    const name = outsider.hash === MISSING_HASH ? relative(folder, outsider.path) : outsider.path;
    const message = `This file imports ${name}, which is outside the package.`;
    throw new ProblemError({ file, message, hint: "Import helpers by a relative path, and packages by name." });
  }
  if (graph.problem) throw new ProblemError(graph.problem);
  return {
    permissions: permissionsOf(graph.entry!),
    imports: graph.packages.map(({ specifier, name }) => ({ specifier, name })),
  };
}

/** Words a problem as if its files were in another folder. */
export function moveProblem(problem: Problem, from: string, to: string): Problem {
  const move = (text: string): string => text.replaceAll(`${from}${sep}`, () => `${to}${sep}`);
  return { ...problem, file: move(problem.file), message: move(problem.message), hint: move(problem.hint) };
}
