// Builds and combines the schemas that TypeScript types become.
import { isObject } from "../../../base/json.ts";
import type { Schema } from "../../../schemas/schema.ts";
import { marked, parserOf } from "../marks.ts";

/** Marks a type that includes `undefined`, which JSON has no word for. Being a symbol, it is never written out. */
const ABSENT = Symbol("may be absent");
type Shape = Schema & { [ABSENT]?: boolean };

export const NULL: Schema = { type: "null" };
export const UNDEFINED: Shape = { ...NULL, [ABSENT]: true };
export const NEVER: Schema = { not: {} };
export const SIGNAL: Shape = { ...marked({}, "AbortSignal"), [ABSENT]: true };

export interface Field {
  schema: Schema;
  optional: boolean;
}

export type Fields = Map<string, Field>;

/** A property or parameter. One whose type includes `undefined` may be left out. */
export function field(shape: Shape, optional = false, description?: string): Field {
  const { [ABSENT]: mayBeAbsent = false, ...schema } = shape;
  if (description) schema.description = schema.description ? `${description} (${schema.description})` : description;
  return { schema, optional: optional || mayBeAbsent };
}

/** Where a value cannot be left out, as in an array, JSON writes `undefined` as `null`. */
export function present(shape: Shape): Schema {
  const { schema, optional } = field(shape);
  return optional ? union([schema, NULL]) : schema;
}

export function object(fields: Fields, additionalProperties?: Schema | boolean): Schema {
  const required = [...fields].filter(([, { optional }]) => !optional).map(([name]) => name);
  return {
    type: "object",
    properties: Object.fromEntries([...fields].map(([name, { schema }]) => [name, schema])),
    ...required.length > 0 && { required },
    ...additionalProperties && { additionalProperties },
  };
}

/** Undefined unless the schema is an object with named properties. */
export function fieldsOf({ type, properties, required = [] }: Schema): Fields | undefined {
  if (type !== "object" || !properties) return undefined;
  return new Map(
    Object.entries(properties).map(([name, schema]) => [name, { schema, optional: !required.includes(name) }]),
  );
}

export function literal(value: unknown): Schema {
  return value === null ? NULL : { type: typeof value, const: value };
}

/** Undefined unless the schema is a closed list of values. */
export function literalsOf(schema: Schema): unknown[] | undefined {
  if (parserOf(schema)) return undefined;
  return schema.enum ?? ("const" in schema ? [schema.const] : schema.type === "null" ? [null] : undefined);
}

/** The members of a union, or the one schema that is not one. */
export function membersOf(schema: Schema): Schema[] {
  if (parserOf(schema)) return [schema];
  if (schema.anyOf) return schema.anyOf.flatMap(membersOf);
  if (schema.enum) return schema.enum.map(literal);
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ type })) : [schema];
}

/** Uses `enum` or a list of types where it can: models and agents handle those better than `anyOf`. */
export function union(shapes: Shape[]): Shape {
  const defined = shapes.filter((shape) => shape !== UNDEFINED && shape !== NEVER);
  if (defined.length === 0) return UNDEFINED;
  const spelled = new Map(
    defined.flatMap((shape) => membersOf(field(shape).schema)).map((m) => [JSON.stringify(m), m]),
  );
  const members = [...spelled.values()];
  const types = [...new Set(members.map(({ type }) => type as string))];
  const type = types.length === 1 ? types[0] : types;

  let schema: Schema;
  if (spelled.has("{}")) schema = {};
  else if (members.length === 1) schema = members[0];
  else if (members.every(literalsOf)) schema = { type, enum: members.flatMap((member) => literalsOf(member)!) };
  else if (members.every((member) => member.type && Object.keys(member).length === 1)) schema = { type };
  else schema = { anyOf: members };
  return shapes.some((shape) => shape[ABSENT]) ? { ...schema, [ABSENT]: true } : schema;
}

export function tuple(items: Schema[], requiredCount: number, rest?: Schema): Schema {
  // `items` is for the clients and agents that do not know `prefixItems`.
  const others = rest ?? (items.length > 0 ? union(items) : {});
  const bounds = { minItems: requiredCount, ...!rest && { maxItems: items.length } };
  return { type: "array", ...items.length > 0 && { prefixItems: items }, items: others, ...bounds };
}

/** The type of a constant: exactly that value, as `as const` gives, or any value like it. Undefined if unclear. */
export function shapeOfValue(value: unknown, exact: boolean): Schema | undefined {
  if (value === undefined || (value === null && !exact)) return undefined;
  if (!Array.isArray(value) && !isObject(value)) return exact ? literal(value) : { type: typeof value };
  const entries = Object.entries(value).map(([key, item]) => [key, shapeOfValue(item, exact)] as const);
  const parts = entries.map(([, schema]) => schema).filter((schema) => schema !== undefined);
  if (parts.length === 0 || parts.length < entries.length) return undefined;
  if (isObject(value)) return object(new Map(entries.map(([key, schema]) => [key, field(schema!)])));
  return exact ? tuple(parts, parts.length) : { type: "array", items: union(parts) };
}
