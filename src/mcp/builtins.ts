// The two tools that let an agent use a tool which its own list lacks, and mend one that does not load.
import type { JsonObject } from "../base/json.ts";
import type { Tool } from "../catalog/types.ts";
import { catchUpBriefly } from "../session/lookup.ts";
import type { Toolbox } from "../session/toolbox.ts";

const MOST_RESULTS = 20;
const MOST_PROBLEMS = 50;

const BUILT_IN = { lastModified: 0, source: "", binding: "" };

export const SEARCH_TOOL: Tool = {
  ...BUILT_IN,
  id: "discovery_search",
  name: "Find tools",
  description: "Find the user's tools, including any saved during this conversation. Returns each match with its " +
    "input schema, and every problem that is keeping a tool file from loading. Use it after writing or editing a tool.",
  inputSchema: JSON.stringify({
    type: "object",
    properties: { query: { type: "string", description: "Words to look for in ids and descriptions. Empty for all." } },
  }),
  readOnly: true,
};

// One approval of this covers every tool behind it, so it is never marked read-only.
export const CALL_TOOL: Tool = {
  ...BUILT_IN,
  id: "discovery_call",
  name: "Call a tool by id",
  description: "Call one of the user's tools that is not in your tool list, such as one saved during this " +
    "conversation. Get its id and input schema from discovery_search.",
  inputSchema: JSON.stringify({
    type: "object",
    properties: {
      id: { type: "string", description: "The tool's id." },
      arguments: { type: "object", description: "The tool's own arguments.", additionalProperties: true },
    },
    required: ["id"],
  }),
};

export async function search(toolbox: Toolbox, query: string): Promise<JsonObject> {
  const incomplete = await catchUpBriefly(toolbox.daemon);
  const matches = rank(toolbox.tools(), query);
  return {
    tools: matches.slice(0, MOST_RESULTS).map((tool) => ({
      id: tool.id,
      name: tool.name,
      description: tool.description,
      input_schema: JSON.parse(tool.inputSchema),
      output_schema: tool.outputSchema && JSON.parse(tool.outputSchema),
      source: tool.source,
    })),
    total: matches.length,
    incomplete,
    problems: toolbox.problems().slice(0, MOST_PROBLEMS),
  };
}

/** Best match first, and among equals the newest, which is most likely the one that was just written. */
function rank(tools: Tool[], query: string): Tool[] {
  const wanted = query.trim().toLowerCase();
  const words = [...new Set(wanted.match(/[\p{L}\p{N}]+/gu))].slice(0, 32);
  const score = (tool: Tool): number => {
    const id = tool.id.toLowerCase();
    const text = `${tool.name} ${tool.description}`.toLowerCase();
    if (words.length === 0 || id === wanted) return Number.MAX_SAFE_INTEGER;
    return words.reduce((sum, word) => sum + (id.includes(word) ? 3 : text.includes(word) ? 1 : 0), 0);
  };
  return tools.map((tool) => ({ tool, score: score(tool) })).filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || b.tool.lastModified - a.tool.lastModified).map(({ tool }) => tool);
}
