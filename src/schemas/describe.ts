import { shorten } from "../base/text.ts";
import { resolveReference, type Schema } from "./schema.ts";

const NOUNS: Record<string, string> = {
  string: "a string",
  number: "a number",
  integer: "an integer",
  boolean: "true or false",
  array: "an array",
  object: "an object",
  null: "null",
};

const CONSTRAINTS: Record<string, string> = {
  minimum: "at least %",
  exclusiveMinimum: "more than %",
  maximum: "at most %",
  exclusiveMaximum: "less than %",
  multipleOf: "a multiple of %",
  minLength: "length at least %",
  maxLength: "length at most %",
  minItems: "length at least %",
  maxItems: "length at most %",
  minProperties: "at least % keys",
  maxProperties: "at most % keys",
  pattern: "matching /%/",
  format: "format %",
};

/** Says in a few words what a schema accepts: `an integer (at least 1)`, `"a" or "b"`. */
export function describeSchema(schema: Schema, root: Schema): string {
  if (schema.$ref !== undefined) return describeSchema(resolveReference(schema.$ref, root) ?? {}, root);
  const literals = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  if (literals) return shorten(literals.map(describeValue).join(" or "), 400);
  const branches = schema.anyOf ?? schema.oneOf;
  if (branches) return shorten([...new Set(branches.map((branch) => describeSchema(branch, root)))].join(" or "), 400);

  const noun = [schema.type ?? []].flat().map((type) => NOUNS[type]).join(" or ") || "a value";
  const details = Object.entries(CONSTRAINTS).filter(([keyword]) => keyword in schema)
    .map(([keyword, phrase]) => phrase.replace("%", () => String(schema[keyword])));
  if (schema.format === "date-time") details.push("such as 2026-01-31T09:00:00Z");
  if (schema.uniqueItems) details.push("no item twice");
  for (const key of schema.required ?? []) {
    const tag = schema.properties?.[key]?.const;
    details.push(tag === undefined ? `with ${key}` : `with ${key} ${describeValue(tag)}`);
  }
  return details.length > 0 ? `${noun} (${details.join(", ")})` : noun;
}

export function describeValue(value: unknown): string {
  return shorten(JSON.stringify(value) ?? "nothing", 80);
}
