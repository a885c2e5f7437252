import { isObject, parseJson } from "../base/json.ts";
import { admitsTypeOf, itemSchemas, partsOf, propertySchemas, type Schema } from "./schema.ts";

/**
 * Fixes the slips that models really make: `"8"` for a number, JSON text for an array or object, and `null` for an
 * optional argument. A value whose type the schema takes is left as it is.
 */
export function forgive(value: unknown, root: Schema, schemas: Schema[] = [root]): unknown {
  if (schemas.length === 0) return value;
  const parts = partsOf(schemas, root);
  if (typeof value === "string" && !admitsTypeOf(value, parts, root)) {
    const spelled = parseJson(value);
    // Past 2^53 the number would not be the one that was sent.
    const isExact = typeof spelled !== "number" || Math.abs(spelled) <= Number.MAX_SAFE_INTEGER;
    if (spelled !== undefined && spelled !== null && isExact && admitsTypeOf(spelled, parts, root)) value = spelled;
  }

  if (Array.isArray(value)) {
    return value.map((item, index) => forgive(item, root, parts.flatMap((part) => itemSchemas(part, index))));
  }
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => {
      const children = parts.flatMap((part) => propertySchemas(part, key));
      const isOptional = parts.some((part) => part.properties?.[key] && !part.required?.includes(key));
      const isOmitted = item === null && isOptional && !admitsTypeOf(null, partsOf(children, root), root);
      return isOmitted ? [] : [[key, forgive(item, root, children)]];
    }),
  );
}
