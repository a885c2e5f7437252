// JSON carries less than a function may want. While a schema is being made, a mark on one of its parts says what the
// value there must become. Agents get the schema without marks, and the host gets it with them.
import { isObject } from "../../base/json.ts";
import type { Schema } from "../../schemas/schema.ts";

/** Where a library's schema is, once the tool's file has loaded. */
export interface SchemaAddress {
  /** By default, the tool's file. */
  file?: string;
  /** An export, or a variable if `isPrivate`. */
  name: string;
  isPrivate?: boolean;
  /** The properties that lead from there to the schema. */
  path: string[];
}

/** An instance of a class, or what a library's schema makes of the value. */
export type Mark = "Date" | "Map" | "Set" | "URL" | "AbortSignal" | SchemaAddress;

const KEY = "x-becomes";

export function marked(schema: Schema, mark: Mark | undefined): Schema {
  return mark ? { ...schema, [KEY]: mark } : schema;
}

export function markOf(schema: Schema): Mark | undefined {
  return schema[KEY] as Mark | undefined;
}

export function parserOf(schema: Schema): SchemaAddress | undefined {
  const mark = markOf(schema);
  return typeof mark === "object" ? mark : undefined;
}

export function hasMarks(schema: Schema): boolean {
  return JSON.stringify(schema).includes(`"${KEY}":`);
}

/** A field that is a signal goes too: it is supplied. */
export function withoutMarks(schema: Schema): Schema {
  const isHidden = (key: string, value: unknown): boolean =>
    key === KEY || (isObject(value) && markOf(value) === "AbortSignal");
  return JSON.parse(JSON.stringify(schema, (key, value) => isHidden(key, value) ? undefined : value));
}

export const DATE: Schema = marked({ type: "string", format: "date-time" }, "Date");
