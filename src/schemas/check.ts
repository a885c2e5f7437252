// One bad schema makes several agents drop every tool, so none is published without passing here.
import { Compile, Meta, type Validator } from "typebox/schema";
import { attempt } from "../base/files.ts";
import { isObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { DRAFT_7, upgradeKeywords } from "./old_drafts.ts";
import { delegatesOf, resolveReference, type Schema } from "./schema.ts";

const NAMED_CHILDREN = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"];
const PLAIN_CHILDREN = [
  ...["anyOf", "oneOf", "allOf", "not", "if", "then", "else", "prefixItems", "items", "additionalItems", "contains"],
  ...["additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties"],
];

/** Says what is wrong with a schema, as the end of a sentence that begins "the schema". */
export class SchemaError extends Error {}

interface Node {
  schema: Schema;
  pointer: string;
  /** The pointer to the nearest enclosing schema with an `$id`, which `#/...` references start from. */
  base: string;
}

let metaSchema: Validator | undefined;

/**
 * Checks a schema, and rewrites it in place: older drafts become draft 7, and every reference a pointer from its root.
 * Clients keep one table of `$id`s for all tools, so two tools that both have TypeBox's "T0" would clash there.
 */
export function checkSchema(root: unknown): Schema {
  if (!isObject(root)) throw new SchemaError("is not an object");
  const nodes = listNodes(root);
  // Draft 7 accepts both spellings of a tuple, and it is the dialect that the oldest clients compile.
  metaSchema ??= Compile(Meta[DRAFT_7]);
  for (const { schema, pointer } of nodes.toReversed()) checkKeywords(schema, pointer, metaSchema);
  localiseReferences(nodes, root);
  const grounded = new Set<Schema>();
  for (const { schema } of nodes) rejectLoop(schema, root, new Set(), grounded);
  return root;
}

function listNodes(root: Schema): Node[] {
  const nodes: Node[] = [];
  const step = (key: string): string => encodeURIComponent(key.replaceAll("~", "~0").replaceAll("/", "~1"));
  function visit(schema: unknown, pointer: string, base: string, depth: number): void {
    if (depth > LIMITS.schemaDepth) throw new SchemaError(`is nested more than ${LIMITS.schemaDepth} deep`);
    if (Array.isArray(schema)) return schema.forEach((item, i) => visit(item, `${pointer}/${i}`, base, depth + 1));
    if (!isObject(schema)) return;
    upgradeKeywords(schema);
    // Up to draft 7, an `$id` of the form "#name" is only an anchor.
    if (typeof schema.$id === "string" && !schema.$id.startsWith("#")) base = pointer;
    if (nodes.push({ schema, pointer, base }) > LIMITS.schemaNodes) {
      throw new SchemaError(`has more than ${LIMITS.schemaNodes} parts`);
    }
    for (const keyword of PLAIN_CHILDREN) {
      if (keyword in schema) visit(schema[keyword], `${pointer}/${keyword}`, base, depth + 1);
    }
    for (const keyword of NAMED_CHILDREN) {
      const children = isObject(schema[keyword]) ? Object.entries(schema[keyword]) : [];
      for (const [key, child] of children) visit(child, `${pointer}/${keyword}/${step(key)}`, base, depth + 1);
    }
  }
  visit(root, "#", "#", 0);
  return nodes;
}

function checkKeywords(schema: Schema, pointer: string, meta: Validator): void {
  const patterns = [schema.pattern, ...Object.keys(schema.patternProperties ?? {})];
  for (const pattern of patterns.filter((pattern) => typeof pattern === "string")) {
    if (!attempt(() => new RegExp(pattern, "u"))) {
      throw new SchemaError(`has a pattern at ${pointer} that is not a regular expression: ${pattern}`);
    }
  }
  // Children are checked in their own turn; leaving them out here keeps the whole check linear.
  const hollow = (child: unknown): unknown => Array.isArray(child) ? child.map(hollow) : isObject(child) ? {} : child;
  for (const [keyword, value] of Object.entries(schema)) {
    let own = PLAIN_CHILDREN.includes(keyword) ? hollow(value) : value;
    if (NAMED_CHILDREN.includes(keyword) && isObject(value)) {
      own = Object.fromEntries(Object.entries(value).map(([key, child]) => [key, hollow(child)]));
    }
    // Keywords that are newer than draft 7 are checked as the old ones of the same shape.
    const known = keyword === "prefixItems" ? "allOf" : keyword === "$defs" ? "definitions" : keyword;
    if (!meta.Check({ [known]: own })) {
      throw new SchemaError(`is not valid JSON Schema: "${keyword}" at ${pointer} cannot be ${JSON.stringify(own)}`);
    }
  }
}

function localiseReferences(nodes: Node[], root: Schema): void {
  const named = new Map<string, string>();
  for (const { schema, pointer } of nodes) {
    // Draft 4 spells it `id`, which the validator of the official clients refuses.
    for (const keyword of ["id", "$id"].filter((keyword) => typeof schema[keyword] === "string")) {
      named.set((schema[keyword] as string).replace(/#$/, ""), pointer);
      delete schema[keyword];
    }
    if (typeof schema.$anchor === "string") named.set(`#${schema.$anchor}`, pointer);
  }
  for (const { schema, pointer, base } of nodes) {
    const reference = schema.$ref;
    if (reference === undefined) continue;
    const [resource, fragment = ""] = reference.split("#");
    const local = named.get(reference) ?? `${resource === "" ? base : named.get(resource)}${fragment}`;
    if (!attempt(() => resolveReference(local, root))) {
      throw new SchemaError(`has a reference at ${pointer} to "${reference}", which it does not contain`);
    }
    schema.$ref = local;
  }
}

/** A schema that hands a value back to itself would send every validator round for ever. */
function rejectLoop(schema: Schema, root: Schema, trail: Set<Schema>, grounded: Set<Schema>): void {
  if (grounded.has(schema)) return;
  if (trail.has(schema)) throw new SchemaError("is defined only in terms of itself");
  if (trail.add(schema).size > LIMITS.schemaDepth) {
    throw new SchemaError(`is nested more than ${LIMITS.schemaDepth} deep`);
  }
  const delegates = [...delegatesOf(schema, root), schema.not, schema.if].filter(isObject);
  for (const delegate of delegates) rejectLoop(delegate, root, trail, grounded);
  trail.delete(schema);
  grounded.add(schema);
}
