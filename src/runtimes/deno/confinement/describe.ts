// The indexer's side of describing a confined file.
import { findTools } from "../find_tools.ts";
import { ExitWhileLoading } from "../load_problems.ts";
import type { ModuleGraph } from "../module_graph.ts";
import { type CellReply, openCell } from "./cell.ts";
import type { Confinement } from "./confinement.ts";

const TOOL_OPTIONS = Symbol.for("mcp_sdk.tool");

/** Like `import`, but the file runs in a Worker, and each export that is a tool comes back as a stand-in. */
export async function importConfined(
  id: string,
  graph: ModuleGraph,
  confinement: Confinement,
): Promise<Record<string, unknown>> {
  // Signatures may need the types in other files, and once the cell is open this thread can read none.
  findTools(id, graph, {});
  const options = { ...confinement, downloads: graph.launch.downloads !== undefined };
  const request = { type: "describe", path: graph.entry!.path } as const;
  const reply = await new Promise<CellReply>((resolve) => openCell(options, resolve)(request));
  if (reply.type === "failed") {
    const { name, message, stack } = reply;
    throw Object.assign(name === "SyntaxError" ? new SyntaxError(message) : new Error(message), { name, stack });
  }
  if (reply.type !== "exports") throw new ExitWhileLoading();
  return Object.fromEntries(reply.tools.flatMap(({ names, json, error }) => {
    const toJSON = (): unknown => {
      if (json === undefined) throw new Error(error);
      return JSON.parse(json);
    };
    const standIn = Object.assign(() => {}, { [TOOL_OPTIONS]: { toJSON } });
    return names.map((name) => [name, standIn]);
  }));
}
