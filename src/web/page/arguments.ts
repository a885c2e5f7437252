// Between a tool's schema, the fields of its form, and the JSON that is sent.
import { isObject, type JsonObject, parseJson, parseKeepingDigits } from "../../base/json.ts";

export interface Parameter {
  name: string;
  /** Text is sent as it is typed. Anything else is typed, or chosen, as JSON. */
  isText: boolean;
  /** As in "integer" or "array, as JSON". */
  kind: string;
  isRequired: boolean;
  description?: string;
  fallback?: string;
  choices?: unknown[];
}

/** What is typed in each field. An empty one is left out of the call, unless it is text that is required. */
export type Typed = ReadonlyMap<string, string>;

export function parametersOf(inputSchema: string): Parameter[] {
  const { properties, required } = Object(parseJson(inputSchema));
  return Object.entries(isObject(properties) ? properties : {}).map(([name, given]) => {
    const schema = withoutNull(Object(given));
    const type = typeof schema.type === "string" ? schema.type : "JSON";
    const choices = type === "boolean" ? [true, false] : choicesIn(schema);
    return {
      name,
      isText: type === "string" && !choices,
      kind: type === "array" || type === "object" ? `${type}, as JSON` : type,
      isRequired: Array.isArray(required) && required.includes(name) && schema.default === undefined,
      description: typeof schema.description === "string" ? schema.description : undefined,
      fallback: schema.default === undefined || schema.default === null ? undefined : shown(schema.default),
      choices,
    };
  });
}

function choicesIn({ enum: listed, oneOf, anyOf }: JsonObject): unknown[] | undefined {
  if (Array.isArray(listed)) return listed;
  const forms = oneOf ?? anyOf;
  const areConstants = Array.isArray(forms) && forms.every((form) => Object(form).const !== undefined);
  return areConstants ? forms.map((form) => form.const) : undefined;
}

/** Python spells every optional parameter as "this or null". */
function withoutNull(schema: JsonObject): JsonObject {
  const forms = Array.isArray(schema.anyOf) ? schema.anyOf : [schema.type].flat().map((type) => ({ type }));
  const others = forms.filter((form) => Object(form).type !== "null");
  return others.length === 1 ? { ...schema, ...others[0] } : schema;
}

export function shown(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** What is not JSON is sent as text, so that the tool's own check says what it wants. */
export function toJson(parameters: Parameter[], typed: Typed): string {
  const pairs = parameters.flatMap(({ name, isText, isRequired }) => {
    const text = typed.get(name) ?? "";
    if (text === "" && !(isText && isRequired)) return [];
    return [[name, isText || parseJson(text) === undefined ? text : parseKeepingDigits(` ${text} `, [[]])]];
  });
  return JSON.stringify(Object.fromEntries(pairs), null, 2);
}

/** Undefined if the form could not hold all of it. */
export function toTyped(parameters: Parameter[], json: string): Typed | undefined {
  if (!isObject(parseJson(json))) return undefined;
  const given = parseKeepingDigits(json, [[]]) as JsonObject;
  const typed = new Map(
    parameters.filter(({ name }) => Object.hasOwn(given, name)).map(({ name, isText }) => {
      return [name, isText ? shown(given[name]) : JSON.stringify(given[name])];
    }),
  );
  const back = JSON.parse(toJson(parameters, typed));
  const isKept = ([name, value]: [string, unknown]): boolean => JSON.stringify(back[name]) === JSON.stringify(value);
  return Object.entries(JSON.parse(json)).every(isKept) ? typed : undefined;
}
