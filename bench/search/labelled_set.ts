import type { Searchable } from "../../src/search/rank.ts";

/** The file that `deno task bench search` takes. */
export interface LabelledSet {
  tools: { id: string; name?: string; description?: string; input_schema: object; server?: string }[];
  queries: { query: string; relevant: string[] }[];
}

export function searchableOf({ tools }: Pick<LabelledSet, "tools">): Searchable {
  return {
    tools: tools.map(({ id, name = id, description = "", input_schema, server = "" }) => (
      { id, name, description, inputSchema: JSON.stringify(input_schema), source: server, lastModified: 0, binding: "" }
    )),
    servers: new Map(tools.flatMap(({ server }) => server ? [[server, server]] : [])),
    since: Date.now(),
  };
}
