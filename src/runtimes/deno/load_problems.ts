// Turns a file's failure to load into a problem with a place and something to try.
import { dirname } from "node:path";
import type { Place, Problem } from "../../base/problem.ts";
import { placeOfError, summariseError } from "./errors.ts";
import type { ModuleGraph } from "./module_graph.ts";
import { type Node, walk } from "./syntax.ts";

const TOP_LEVEL_HINT = "A file's top level runs whenever it is loaded. Fix it, or move it into the tool's function.";

const MISSING_FILE_HINT = "A relative path starts at the agent's folder, which may be any. For a file beside this " +
  "one, start at import.meta.dirname. Otherwise use it inside the tool's function.";

/** What Node or a bundler would have let pass. */
const HABITS: [RegExp, string][] = [
  [/JSON module without specifying/, `End the import with: with { type: "json" }`],
  [/\b(require|module|exports) is not defined/, "A tool file is an ES module. Use `import` and `export`."],
  [/\b__(dir|file)name is not defined/, "Use import.meta.dirname or import.meta.filename."],
];

/** All that a compiled binary says of a JSON file that is imported as code. */
const UNRESOLVED_JSON = /Cannot resolve module ("[^"]+\.json") from .*/;

export class ExitWhileLoading extends Error {}

export function explainLoadFailure(error: unknown, graph: ModuleGraph): Problem {
  const place = placeOfError(error, graph.modules.map(({ path }) => path)) ?? suspectOf(graph);
  if (error instanceof ExitWhileLoading) {
    return { ...place, message: "The file exits the process while it loads.", hint: TOP_LEVEL_HINT };
  }
  const message = summariseError(error)
    .replace(UNRESOLVED_JSON, "Cannot load a JSON module without specifying its type: $1");
  const missing = graph.packages.find(({ specifier, name, isInstalled }) =>
    !isInstalled && [specifier, `"${name}"`, `'${name}'`].some((mention) => message.includes(mention))
  );
  if (missing) {
    const install = `Run \`npm install ${missing.name}\` in ${dirname(graph.entry!.path)}`;
    if (!missing.specifier.includes(":")) {
      const hint = `${install}, or import "npm:${missing.specifier}" to have it downloaded.`;
      return { ...missing.place, message: `The package "${missing.name}" is not installed.`, hint };
    }
    const hint = graph.launch.downloads === "folder" && missing.name
      ? `${install}: a file that uses node_modules finds all its npm packages there.`
      : "Check the name, the version and the network.";
    return { ...missing.place, message: `Cannot load "${missing.specifier}". ${message}`, hint };
  }
  if ((error as { code?: unknown })?.code === "ENOENT") return { ...place, message, hint: MISSING_FILE_HINT };
  const hint = HABITS.find(([pattern]) => pattern.test(message))?.[1] ??
    (error instanceof SyntaxError ? "Fix the code here and save." : TOP_LEVEL_HINT);
  return { ...place, message, hint };
}

/** A process that hangs or dies leaves no stack, so this names the top-level code most likely to be the cause. */
export function suspectOf(graph: ModuleGraph): Place {
  const runsNow = (node: Node): boolean => !/Function|^Class|^TS(Interface|TypeAlias)/.test(node.type);
  const candidates = graph.modules.flatMap((module) =>
    module.statements.flatMap((statement) => walk(statement, runsNow)).map((node) => ({ module, node }))
  );
  for (const kind of [/^(While|DoWhile|For)Statement$/, /^AwaitExpression$/, /^ExpressionStatement$/, /^CallExpr/]) {
    const found = candidates.find(({ node }) => kind.test(node.type));
    if (found) return found.module.placeOf(found.node.start);
  }
  return graph.entry!.placeOf(0);
}
