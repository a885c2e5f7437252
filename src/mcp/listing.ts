import type { Tool as McpTool } from "@modelcontextprotocol/server";
import type { Tool } from "../catalog/types.ts";
import type { Schema } from "../schemas/schema.ts";

/** Agents take only an object as structured content, and some drop every tool over an output schema of another type. */
export function listedOutputSchema({ outputSchema }: Tool): Schema | undefined {
  const schema: Schema | undefined = outputSchema && JSON.parse(outputSchema);
  return schema?.type === "object" ? schema : undefined;
}

export function listTool(tool: Tool): McpTool {
  const { id, name, description, readOnly, destructive, idempotent } = tool;
  const title = name === id ? undefined : name;
  const annotations = { title, readOnlyHint: readOnly, destructiveHint: destructive, idempotentHint: idempotent };
  return {
    name: id,
    title,
    description,
    inputSchema: JSON.parse(tool.inputSchema),
    outputSchema: listedOutputSchema(tool) as McpTool["outputSchema"],
    annotations: Object.values(annotations).some((value) => value !== undefined) ? annotations : undefined,
  };
}
