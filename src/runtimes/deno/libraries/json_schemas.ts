// Turns what an author gave as a schema into JSON Schema, marked with where to find the original.
import { attempt } from "../../../base/files.ts";
import { isObject } from "../../../base/json.ts";
import { resolveReference, type Schema } from "../../../schemas/schema.ts";
import { marked, type SchemaAddress } from "../marks.ts";
import { type Field, object } from "../signatures/shapes.ts";
import { convert } from "./converters.ts";
import { isShape, isStandardSchema, parseWith, type Side } from "./standard_schema.ts";

/** With an `address`, arguments are to be parsed by the library. Plain JSON Schema comes back as it is. */
export async function jsonSchemaOf(given: unknown, side: Side, address?: SchemaAddress): Promise<Field> {
  if (isStandardSchema(given)) {
    const converted: Schema = JSON.parse(JSON.stringify(await convert(given, side), (_, part) => tidy(part, side)));
    const root = converted.$ref && resolveReference(converted.$ref, converted);
    const schema = root ? { ...converted, $ref: undefined, ...root } : converted;
    const { value, faults } = await parseWith(given, undefined).catch(() => ({ value: undefined, faults: "throws" }));
    const optional = !faults && (side === "input" || value === undefined);
    return { schema: marked(schema, address), optional };
  }
  if (!isShape(given)) return { schema: JSON.parse(JSON.stringify(given, refuseLibraries)), optional: false };
  const fields = new Map<string, Field>();
  for (const [key, part] of Object.entries(given)) {
    const { schema, optional } = await jsonSchemaOf(
      part,
      side,
      address && { ...address, path: [...address.path, key] },
    );
    fields.set(key, { schema: moved(schema, `#/properties/${key}`), optional });
  }
  return { schema: object(fields), optional: false };
}

/** A schema whose references still hold once it stands at `pointer` within another. */
export function moved(schema: Schema, pointer: string): Schema {
  const follow = (key: string, value: unknown): unknown =>
    key === "$ref" && typeof value === "string" ? value.replace(/^#/, () => pointer) : value;
  return JSON.parse(JSON.stringify(schema, follow));
}

/** A zod or Valibot object has `type: "object"`, so it would pass for a JSON Schema that checks nothing. */
function refuseLibraries(key: string, value: unknown): unknown {
  if (isStandardSchema(value)) throw new Error(`"${key}" is a ${value["~standard"].vendor} schema inside JSON Schema`);
  if (isObject(value) && "_def" in value && "safeParse" in value) throw new Error("it takes zod 3.24 or later");
  return value;
}

/** Leaves out what would mislead a client, or cost a model's attention for nothing. */
function tidy(part: unknown, side: Side): unknown {
  if (!isObject(part)) return part;
  const schema: Schema = { ...part };
  if (typeof schema.$schema === "string") delete schema.$schema;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  // A result's type may leave keys unnamed, as any type of TypeScript's does.
  if (side === "output" && schema.additionalProperties === false) delete schema.additionalProperties;
  const { pattern, anyOf, format } = schema;
  if (typeof pattern === "string") {
    // Libraries spell out a format as a pattern of hundreds of characters, and take patterns that JSON Schema does not.
    if (typeof format === "string" || !attempt(() => new RegExp(pattern, "u"))) delete schema.pattern;
  }
  // zod 3 says "or undefined" as "or nothing at all".
  if (Array.isArray(anyOf) && anyOf.length === 2 && anyOf[0].not && Object.keys(anyOf[0].not).length === 0) {
    return tidy({ ...anyOf[1], ...schema, anyOf: anyOf[1].anyOf }, side);
  }
  return schema.type === "array" ? withPortableTuple(schema) : schema;
}

/** Some clients know only `items`, and some models only `prefixItems`. */
function withPortableTuple({ items, prefixItems, additionalItems, ...schema }: Schema): Schema {
  const [first, rest] = Array.isArray(items) ? [items, additionalItems] : [prefixItems, items];
  if (!first?.length) return { ...schema, items: rest as Schema };
  if (isObject(rest)) return { ...schema, prefixItems: first, items: rest };
  return { ...schema, prefixItems: first, items: { anyOf: first }, ...rest === false && { maxItems: first.length } };
}
