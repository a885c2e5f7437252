import { isObject, type JsonObject } from "../../base/json.ts";
import { itemSchemas, partsOf, propertySchemas, type Schema } from "../../schemas/schema.ts";

/** How a call's arguments become a function's parameters. The indexer works it out, so that hosts need no parser. */
export interface Binding {
  export: string;
  parameters: Parameter[];
  /** The input schema, if any parameter holds a `Date`. */
  dates?: Schema;
}

/** The `ToolContext`; all arguments as one object; one argument; or some arguments as one object. */
export type Parameter = "context" | "all" | { name: string } | { fields: string[] };

export function bindArguments({ parameters, dates }: Binding, sent: JsonObject, context: unknown): unknown[] {
  const args = dates ? reviveDates(sent, [dates], dates) as JsonObject : sent;
  return parameters.map((parameter) => {
    if (parameter === "context") return context;
    if (parameter === "all") return args;
    if ("name" in parameter) return Object.hasOwn(args, parameter.name) ? args[parameter.name] : undefined;
    return Object.fromEntries(Object.entries(args).filter(([name]) => parameter.fields.includes(name)));
  });
}

function reviveDates(value: unknown, schemas: Schema[], root: Schema): unknown {
  const parts = partsOf(schemas, root);
  if (typeof value === "string") {
    const strings = parts.filter(({ type }) => [type].flat().includes("string"));
    const date = strings.some(({ format }) => format === "date-time") ? new Date(value) : undefined;
    const isAlsoText = strings.some((part) => !part.format && (part.enum ?? [part.const ?? value]).includes(value));
    return date && !isAlsoText ? date : value;
  }
  if (Array.isArray(value)) {
    return value.map((item, index) => reviveDates(item, parts.flatMap((part) => itemSchemas(part, index)), root));
  }
  if (!isObject(value)) return value;
  const revive = (key: string): unknown =>
    reviveDates(value[key], parts.flatMap((part) => propertySchemas(part, key)), root);
  return Object.fromEntries(Object.keys(value).map((key) => [key, revive(key)]));
}
