import { mcpTool } from "mcp_sdk";
import { EVERY_KEYWORD, ROUTED } from "./samples.ts";

export const keywords = mcpTool({
  id: "json_schema_2020_12_tool",
  description: "Has a schema whose keywords must all be listed as they are.",
  input: EVERY_KEYWORD,
}, () => "Valid.");

export const routed = mcpTool({
  description: "Has an argument that clients must repeat in a header.",
  input: ROUTED,
}, ({ region }) => region);
