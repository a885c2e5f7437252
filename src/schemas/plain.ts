import { isObject } from "../base/json.ts";
import type { Schema } from "./schema.ts";

/**
 * Rewrites each optional property that may be null as its plain type. Leaving it out says the same, and several model
 * providers refuse a union with null. The true schema still decides what a call may send.
 */
export function withPlainOptionals(schema: Schema): Schema {
  if (!isObject(schema)) return schema;
  const plain = { ...schema };
  for (const key of ["properties", "$defs", "definitions"]) {
    const children = schema[key];
    if (!isObject(children)) continue;
    plain[key] = Object.fromEntries(
      Object.entries(children as Record<string, Schema>).map(([name, child]) => {
        const isOptional = key === "properties" && !schema.required?.includes(name);
        return [name, withPlainOptionals(isOptional && isObject(child) ? withoutNull(child) : child)];
      }),
    );
  }
  for (const key of ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"]) {
    const inner = schema[key] as Schema | Schema[] | undefined;
    if (inner) plain[key] = Array.isArray(inner) ? inner.map(withPlainOptionals) : withPlainOptionals(inner);
  }
  return plain;
}

function withoutNull(schema: Schema): Schema {
  let plain = { ...schema };
  if (plain.default === null) delete plain.default;
  const types = Array.isArray(plain.type) ? plain.type.filter((type) => type !== "null") : [];
  if (types.length > 0) plain.type = types.length === 1 ? types[0] : types;
  if (plain.enum?.some((value) => value !== null)) plain.enum = plain.enum.filter((value) => value !== null);
  for (const key of ["anyOf", "oneOf"] as const) {
    const { [key]: branches = [], ...rest } = plain;
    const others = branches.filter((branch) => branch.type !== "null" && branch.const !== null);
    if (others.length === 0 || others.length === branches.length) continue;
    plain = others.length === 1 ? { ...others[0], ...rest } : { ...rest, [key]: others };
  }
  return plain;
}
