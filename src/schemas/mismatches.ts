// The validator decides whether a value is valid. Its errors list every branch of every union, though, so what to tell
// the reader is worked out here.
import { Check, Errors } from "typebox/schema";
import { isObject } from "../base/json.ts";
import { didYouMean } from "../base/nearest.ts";
import { describeSchema, describeValue } from "./describe.ts";
import {
  admitsTypeOf,
  delegatesOf,
  formatPath,
  itemSchemas,
  partsOf,
  propertySchemas,
  resolveReference,
  type Schema,
  type ValuePath,
} from "./schema.ts";

const MOST_MISMATCHES = 10;
/** Keywords that judge a value without handing any of it to another schema. */
const OWN_KEYWORD = /^(type|const|enum|format|pattern|multipleOf|uniqueItems|(exclusiveM|m)(in|ax)(?!Contains).*)$/;

export interface Mismatch {
  path: ValuePath;
  message: string;
}

export function formatMismatch({ path, message }: Mismatch): string {
  return path.length > 0 ? `${formatPath(path)}: ${message}` : message;
}

/** Explains why a value fails its schema: where, what was wanted, and what came. */
export function explainInvalid(value: unknown, root: Schema): Mismatch[] {
  const mismatches = mismatchesOf(value, root, [], root).take(MOST_MISMATCHES).toArray();
  if (mismatches.length > 0) return mismatches;
  const [, errors] = Errors(root, value);
  return errors.map(({ instancePath, message }) => ({ path: instancePath.split("/").slice(1), message }));
}

function* mismatchesOf(value: unknown, schema: Schema, path: ValuePath, root: Schema): Generator<Mismatch> {
  const wrongValue = (): Mismatch => ({
    path,
    message: `wanted ${describeSchema(schema, root)}, got ${describeValue(value)}`,
  });
  const own = Object.fromEntries(Object.entries(schema).filter(([keyword]) => OWN_KEYWORD.test(keyword)));
  if (!Check(own, value)) return yield wrongValue();

  const target = schema.$ref === undefined ? undefined : resolveReference(schema.$ref, root);
  for (const part of [target, ...schema.allOf ?? []].filter(isObject)) yield* mismatchesOf(value, part, path, root);

  const branches = (schema.anyOf ?? schema.oneOf)?.filter(isObject);
  if (branches) {
    const meant = branches.filter((branch) => isMeantFor(value, branch, root));
    if (meant.length === 1 && typeof value === "object") yield* mismatchesOf(value, meant[0], path, root);
    else if (meant.every((branch) => !mismatchesOf(value, branch, path, root).next().done)) yield wrongValue();
  }

  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      for (const child of itemSchemas(schema, index)) yield* mismatchesOf(item, child, [...path, index], root);
    }
  } else if (isObject(value)) {
    for (const key of (schema.required ?? []).filter((key) => !Object.hasOwn(value, key))) {
      const wanted = describeSchema(propertySchemas(schema, key)[0] ?? {}, root);
      yield { path: [...path, key], message: `wanted ${wanted}, but it is missing` };
    }
    for (const [key, item] of Object.entries(value)) {
      const children = propertySchemas(schema, key);
      if (children.length === 0 && schema.additionalProperties === false) yield unknownKey([...path, key], [schema]);
      for (const child of children) yield* mismatchesOf(item, child, [...path, key], root);
    }
  }
}

/** Whether a value has a branch's type and, for a tagged object, its tag. */
function isMeantFor(value: unknown, branch: Schema, root: Schema): boolean {
  const parts = partsOf([branch], root);
  if (!admitsTypeOf(value, parts, root)) return false;
  return !isObject(value) || parts.some((part) =>
    delegatesOf(part, root).length === 0 &&
    Object.entries(part.properties ?? {}).every(([key, child]) =>
      child.const === undefined || child.const === value[key]
    )
  );
}

/** Finds keys that no part of the schema mentions. JSON Schema allows those, but a mistyped `dry_run` deletes files. */
export function findUnknownKeys(value: unknown, root: Schema): Mismatch[] {
  return unknownKeysOf(value, [root], [], root).take(MOST_MISMATCHES).toArray();
}

function* unknownKeysOf(value: unknown, schemas: Schema[], path: ValuePath, root: Schema): Generator<Mismatch> {
  if (typeof value !== "object" || value === null || schemas.length === 0) return;
  const parts = partsOf(schemas, root);
  const isOpen = parts.some((part) => leavesKeysOpen(part, root));
  for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const children = parts.flatMap((part) =>
      typeof key === "number" ? itemSchemas(part, key) : propertySchemas(part, key)
    );
    const isNamed = typeof key === "number" || parts.some((part) => Object.hasOwn(part.properties ?? {}, key));
    if (children.length === 0 && !isNamed && !isOpen) yield unknownKey([...path, key], parts);
    else yield* unknownKeysOf(item, children, [...path, key], root);
  }
}

function leavesKeysOpen(part: Schema, root: Schema): boolean {
  if (part.additionalProperties || part.unevaluatedProperties) return true;
  const namesKeys = part.patternProperties ||
    (part.properties && (part === root || Object.keys(part.properties).length > 0));
  const onlyRequires = part.type === undefined && part.required !== undefined;
  return !namesKeys && !onlyRequires && delegatesOf(part, root).length === 0 && admitsTypeOf({}, [part], root);
}

function unknownKey(path: ValuePath, parts: Schema[]): Mismatch {
  const known = [...new Set(parts.flatMap((part) => Object.keys(part.properties ?? {})))];
  const listed = known.length > 0 ? ` The known names are ${known.join(", ")}.` : " None is expected here.";
  return { path, message: `unknown name.${didYouMean(String(path.at(-1)), known) || listed}` };
}
