import type { CallToolResult } from "@modelcontextprotocol/server";
import { isObject } from "../base/json.ts";
import type { CallResult } from "../session/runner.ts";

export function errorResult(message: string): CallToolResult {
  return { content: [{ type: "text", text: message }], isError: true };
}

/** Some agents show the model only the text and others only the structure, so an object goes as both. */
export function valueResult(value: unknown): CallToolResult {
  const text = typeof value === "string" ? value : JSON.stringify(value ?? null);
  return { content: [{ type: "text", text }], ...isObject(value) && { structuredContent: value } };
}

export function toMcpResult(result: CallResult): CallToolResult {
  if (result.kind === "error") return errorResult(result.message);
  return result.kind === "content" ? result.result as CallToolResult : valueResult(result.value);
}
