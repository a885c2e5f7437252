// What the tool files here and ../server.ts both offer.

export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
export const SILENCE = "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=";

export const EVERY_KEYWORD = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  $defs: { address: { $anchor: "addressDef", type: "object", properties: { city: { type: "string" } } } },
  properties: { address: { $ref: "#/$defs/address" }, email: { type: "string" }, phone: { type: "string" } },
  allOf: [{ anyOf: [{ required: ["email"] }, { required: ["phone"] }] }],
  if: { required: ["phone"] },
  then: { required: ["address"] },
  else: { required: ["email"] },
  additionalProperties: false,
};

export const ROUTED = {
  type: "object",
  properties: { region: { type: "string", "x-mcp-header": "Region" } },
  required: ["region"],
};
