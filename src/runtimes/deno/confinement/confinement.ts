// What a file's declaration and imports come to, worked out before any of its code runs.
import { dirname, join, relative, sep } from "node:path";
import { MISSING_HASH, UNREADABLE_HASH } from "../../../base/file_hashes.ts";
import { isWithin } from "../../../base/files.ts";
import { parseGrants, toPermissions } from "../../../trust/grants.ts";
import type { Imposed } from "../../../trust/imposed.ts";
import type { Permissions } from "../../../trust/permissions.ts";
import { isToolFile } from "../../file_kinds.ts";
import type { ModuleGraph } from "../module_graph.ts";
import { permissionsOf, rejectDeclarationIn } from "./declaration.ts";

export interface Confinement {
  /** The file's own, and those of config.json. It gets what all of them grant. */
  declarations: Permissions[];
  /** What the file may read without asking, in order to load. */
  imports: string[];
}

/** Undefined for a file that nothing confines. Throws a `ProblemError` for a faulty declaration. */
export function confinementOf(graph: ModuleGraph, imposed: Imposed = {}): Confinement | undefined {
  const entry = graph.entry!;
  const own = permissionsOf(entry);
  graph.modules.filter((module) => module !== entry && !isToolFile(module.path)).forEach(rejectDeclarationIn);
  const declarations = [...own ? [own] : [], ...Object.values(imposed).map(parseGrants).map(toPermissions)];
  return declarations.length > 0 ? { declarations, imports: ownImports(graph) } : undefined;
}

/** Any file at all can be imported as text, so data counts only in the tool's own folder, and not if it is hidden. */
function ownImports(graph: ModuleGraph): string[] {
  const folder = dirname(graph.entry!.path);
  const present = graph.files.filter(({ hash }) => hash !== MISSING_HASH && hash !== UNREADABLE_HASH)
    .map(({ path }) => path);
  const data = present.filter((path) =>
    isWithin(path, folder) && !relative(folder, path).split(sep).some((name) => name.startsWith("."))
  );
  const packageFolders = graph.packages.flatMap(({ name = "" }) => {
    const manifest = join(sep, name, "package.json");
    return present.filter((path) => path.endsWith(`${sep}node_modules${manifest}`))
      .map((path) => path.slice(0, -manifest.length));
  });
  return [...new Set([...graph.modules.map(({ path }) => path), ...data, ...packageFolders])];
}
