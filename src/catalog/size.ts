import { byteLength } from "../base/text.ts";
import type { Tool } from "./types.ts";

const sizes = new WeakMap<Tool, number>();

/** What a tool's own text adds to the list that an agent is sent. */
export function listedBytes(tool: Tool): number {
  const { id, name, description, inputSchema, outputSchema = "", extras = "" } = tool;
  if (!sizes.has(tool)) {
    sizes.set(tool, byteLength(JSON.stringify(id + name + description) + inputSchema + outputSchema + extras));
  }
  return sizes.get(tool)!;
}
