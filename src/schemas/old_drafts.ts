// Servers made from OpenAPI 3.0 or older libraries write drafts 3 and 4 of JSON Schema, which clients no longer read.
import { isObject } from "../base/json.ts";
import type { Schema } from "./schema.ts";

export const DRAFT_7 = "http://json-schema.org/draft-07/schema#";

const OLD_DRAFT = /^https?:\/\/json-schema\.org\/(draft-0[0-6]\/)?schema#?$/;
const BOUNDS = { exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" };
/** Go writes null for an empty list or map, and Python for an absent text. */
const NEVER_NULL = ["required", "properties", "enum", "items", "additionalProperties", "description", "title"];

/** Rewrites the keywords of one schema, in place, as draft 7 spells them. Its children have their own turn. */
export function upgradeKeywords(schema: Schema): void {
  if (OLD_DRAFT.test(String(schema.$schema))) schema.$schema = DRAFT_7;
  for (const keyword of NEVER_NULL) if (schema[keyword] === null) delete schema[keyword];
  upgradeBounds(schema);
  upgradeRequired(schema);
  upgradeTypes(schema);
  if (isObject(schema.dependencies)) {
    for (const [name, needed] of Object.entries(schema.dependencies)) {
      if (typeof needed === "string") schema.dependencies[name] = [needed];
    }
  }
}

function upgradeBounds(schema: Schema): void {
  for (const [exclusive, inclusive] of Object.entries(BOUNDS)) {
    const flag = schema[exclusive];
    if (typeof flag !== "boolean") continue;
    delete schema[exclusive];
    if (flag) rename(schema, inclusive, exclusive);
  }
  rename(schema, "divisibleBy", "multipleOf");
}

/** In draft 3 a property says of itself that it is required. */
function upgradeRequired(schema: Schema): void {
  if (typeof schema.required === "boolean") delete schema.required;
  const properties: [string, unknown][] = Object.entries(schema.properties ?? {});
  const flagged = properties.filter(([, child]) => isObject(child) && child.required === true).map(([name]) => name);
  if (flagged.length > 0) schema.required ??= [];
  if (Array.isArray(schema.required)) schema.required = [...new Set([...schema.required, ...flagged])];
}

/** Draft 3 has the type "any", schemas among a list of types, `extends` and `disallow`. */
function upgradeTypes(schema: Schema): void {
  const asSchemas = (types: unknown): Schema[] =>
    [types].flat().map((type) => isObject(type) ? type : { type } as Schema);
  const types: unknown[] = [schema.type].flat();
  const conditions: Schema[] = [schema.extends].flat().filter(isObject);
  if (conditions.length > 0) delete schema.extends;
  if (types.includes("any")) delete schema.type;
  else if (Array.isArray(schema.type) && types.some(isObject)) {
    conditions.push({ anyOf: asSchemas(types) });
    delete schema.type;
  }
  if (schema.disallow) {
    conditions.push({ not: { anyOf: asSchemas(schema.disallow) } });
    delete schema.disallow;
  }
  if (conditions.length > 0) schema.allOf = [schema.allOf ?? [], conditions].flat();
}

function rename(schema: Schema, from: string, to: string): void {
  if (!(from in schema)) return;
  schema[to] = schema[from];
  delete schema[from];
}
