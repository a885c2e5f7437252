import type { Schema } from "../../../schemas/schema.ts";
import type { Module } from "../syntax.ts";

/** Where a written type stands, which decides what its names mean. */
export interface Scope {
  /** Where names are looked up. */
  module: Module;
  typeArguments?: Map<string, Schema>;
  /** Set for a type in a JSDoc tag: its nodes belong to `fragment`, and its place is the tag's. */
  tag?: { fragment: Module; offset: number };
}
