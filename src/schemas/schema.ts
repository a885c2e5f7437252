import { isObject, type JsonObject } from "../base/json.ts";

/** A JSON Schema, with the keywords that this program reads. */
export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  patternProperties?: Record<string, Schema>;
  prefixItems?: Schema[];
  /** A list is the draft-07 spelling of `prefixItems`. */
  items?: Schema | Schema[] | boolean;
  description?: string;
  [keyword: string]: unknown;
}

/** The JSON Schema type of a value. A whole number is an "integer". */
function typeOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

/** Follows a reference of the form `#/a/b`, the only kind that a checked schema holds. */
export function resolveReference(reference: string, root: Schema): Schema | undefined {
  if (reference !== "#" && !reference.startsWith("#/")) return undefined;
  let target: unknown = root;
  for (const step of reference.split("/").slice(1)) {
    const key = decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~");
    if (typeof target !== "object" || target === null || !Object.hasOwn(target, key)) return undefined;
    target = (target as JsonObject)[key];
  }
  return typeof target === "boolean" ? {} : isObject(target) ? target : undefined;
}

/** The schemas that a schema hands the same value on to. */
export function delegatesOf(schema: Schema, root: Schema): Schema[] {
  const target = schema.$ref === undefined ? undefined : resolveReference(schema.$ref, root);
  const { anyOf = [], oneOf = [], allOf = [], then, else: otherwise } = schema;
  return [target, ...anyOf, ...oneOf, ...allOf, then, otherwise].filter(isObject);
}

/** Every schema that may have a say about one value: those given, and all that they delegate to. */
export function partsOf(schemas: Schema[], root: Schema): Schema[] {
  const parts = new Set(schemas);
  for (const part of parts) for (const delegate of delegatesOf(part, root)) parts.add(delegate);
  return [...parts];
}

/** Whether any of the parts takes values of this one's type. */
export function admitsTypeOf(value: unknown, parts: Schema[], root: Schema): boolean {
  const type = typeOf(value);
  return parts.length === 0 || parts.some((part) => {
    const literals = part.enum ?? ("const" in part ? [part.const] : undefined);
    const types = part.type === undefined ? literals?.map(typeOf) : [part.type].flat();
    if (types === undefined) return delegatesOf(part, root).length === 0;
    return types.includes(type) || (type === "integer" && types.includes("number"));
  });
}

/** The schemas that a schema gives to one property of an object. */
export function propertySchemas(schema: Schema, key: string): Schema[] {
  const named = schema.properties && Object.hasOwn(schema.properties, key) ? [schema.properties[key]] : [];
  const patterned = Object.entries(schema.patternProperties ?? {})
    .filter(([pattern]) => new RegExp(pattern, "u").test(key)).map(([, child]) => child);
  const declared = [...named, ...patterned];
  return (declared.length > 0 ? declared : [schema.additionalProperties]).filter(isObject);
}

/** The schemas that a schema gives to one element of an array. */
export function itemSchemas({ prefixItems, items }: Schema, index: number): Schema[] {
  return [prefixItems?.[index] ?? (Array.isArray(items) ? items[index] : items)].filter(isObject);
}

/** Where a value lies inside another. */
export type ValuePath = (string | number)[];

export function formatPath(path: ValuePath): string {
  return path.map((step, index) => typeof step === "number" ? `[${step}]` : index === 0 ? step : `.${step}`).join("");
}
