// The indexer's side of describing a confined file.
import { findTools } from "../find_tools.ts";
import { ExitWhileLoading } from "../load_problems.ts";
import type { ModuleGraph } from "../module_graph.ts";
import { type Loaded, NOTHING_LOADED } from "../read_exports.ts";
import type { SchemaQuestion } from "../signatures/scope.ts";
import { type CellReply, openCell } from "./cell.ts";
import type { Confinement } from "./confinement.ts";

/** Loads the file in a Worker, and reads its exports there. */
export async function loadConfined(
  id: string,
  graph: ModuleGraph,
  confinement: Confinement,
  questions: SchemaQuestion[],
): Promise<Loaded> {
  // Signatures may need the types in other files, and once the cell is open this thread can read none.
  findTools(id, graph, NOTHING_LOADED);
  const options = { ...confinement, downloads: graph.launch.downloads !== undefined };
  const request = { type: "describe", path: graph.entry!.path, questions } as const;
  const reply = await new Promise<CellReply>((resolve) => openCell(options, resolve)(request));
  if (reply.type === "failed") {
    const { name, message, stack } = reply;
    throw Object.assign(name === "SyntaxError" ? new SyntaxError(message) : new Error(message), { name, stack });
  }
  if (reply.type !== "exports") throw new ExitWhileLoading();
  return reply.loaded;
}
