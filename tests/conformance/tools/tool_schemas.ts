import { mcpTool } from "mcp_sdk";

export const keywords = mcpTool({
  id: "json_schema_2020_12_tool",
  description: "Has a schema whose keywords must all be listed as they are.",
  input: {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    type: "object",
    $defs: { address: { $anchor: "addressDef", type: "object", properties: { city: { type: "string" } } } },
    properties: { address: { $ref: "#/$defs/address" }, email: { type: "string" }, phone: { type: "string" } },
    allOf: [{ anyOf: [{ required: ["email"] }, { required: ["phone"] }] }],
    if: { required: ["phone"] },
    then: { required: ["address"] },
    else: { required: ["email"] },
    additionalProperties: false,
  },
}, () => "Valid.");

export const routed = mcpTool({
  description: "Has an argument that clients must repeat in a header.",
  input: { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } }, required: ["region"] },
}, ({ region }) => region);
