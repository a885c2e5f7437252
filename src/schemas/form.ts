// The little of JSON Schema that an MCP form may use: one object, of texts, numbers, yes-or-nos and choices.
import { isObject, type JsonObject } from "../base/json.ts";
import { SchemaError } from "./check.ts";
import { describeValue } from "./describe.ts";
import { resolveReference, type Schema } from "./schema.ts";

const COMMON = ["type", "title", "description", "default"];
const KEYWORDS: Record<string, string[]> = {
  string: ["minLength", "maxLength", "format", "enum", "enumNames", "oneOf"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"],
  boolean: [],
  array: ["items", "minItems", "maxItems"],
};
const FORMATS = ["email", "uri", "date", "date-time"];
/** Libraries add these, and a form does as well without them. */
const REMARKS = ["$comment", "examples", "deprecated", "uniqueItems"];

export interface Form {
  type: "object";
  properties: Record<string, Schema>;
  required: string[];
}

export interface Choice {
  const: string;
  title?: string;
}

/** Spells a sound schema as MCP does. Throws a `SchemaError`, the end of a sentence about it, if no form can say it. */
export function toForm(root: Schema): Form {
  if (root.type !== "object") throw new SchemaError(`is not of type "object"`);
  const fields = Object.entries(root.properties ?? {}).map(([name, field]) => [name, toField(name, field, root)]);
  return { type: "object", properties: Object.fromEntries(fields), required: root.required ?? [] };
}

/** What a field or a list's item may be, if it is one of several texts. */
export function choicesOf({ enum: values, oneOf, anyOf, ...others }: Schema): Choice[] | undefined {
  const titles = Object((others as JsonObject).enumNames);
  const choices = values?.map((value, index) => ({ const: value, title: titles[index] })) ?? oneOf ?? anyOf;
  return choices?.length && choices.every((choice) => typeof choice.const === "string")
    ? choices as Choice[]
    : undefined;
}

function toField(name: string, given: Schema, root: Schema): Schema {
  const refuse = (reason: string): SchemaError => new SchemaError(`has a field ${describeValue(name)} that ${reason}`);
  const field = withChoices(opened(given, root), "oneOf") as Schema & JsonObject;
  const allowed = Object.hasOwn(KEYWORDS, String(field.type)) ? KEYWORDS[String(field.type)] : undefined;
  const items = isObject(field.items) ? opened(field.items, root) : {};
  if (!allowed || (field.type === "array" && !choicesOf(items))) {
    throw refuse("is not a text, a number, a boolean, a choice of texts or a list of such choices");
  }
  const kept = Object.entries(field).filter(([key, value]) => value != null && !REMARKS.includes(key));
  const [unknown] = kept.find(([key]) => ![...COMMON, ...allowed].includes(key)) ?? [];
  if (unknown) throw refuse(`uses "${unknown}", where a form has only ${[...COMMON, ...allowed].join(", ")}`);
  if (field.format !== undefined && !FORMATS.includes(String(field.format))) {
    throw refuse(`has the format ${describeValue(field.format)}, where a form has only ${FORMATS.join(", ")}`);
  }
  const { type, enum: values, anyOf } = withChoices(items, "anyOf");
  return {
    ...Object.fromEntries(kept),
    ...field.type === "array" && { items: anyOf ? { anyOf } : { type, enum: values } },
  };
}

/** Without references, and without the null that stands for a field that is left out. */
function opened(schema: Schema, root: Schema): Schema {
  const follow = ({ $ref, ...own }: Schema): Schema => ({ ...$ref ? resolveReference($ref, root) : {}, ...own });
  const { anyOf, ...own } = follow(schema);
  const members = anyOf?.filter(({ type }) => type !== "null").map(follow);
  const field: Schema = members?.length === 1 ? { ...members[0], ...own } : { ...own, anyOf: members };
  const types = [field.type ?? []].flat().filter((type) => type !== "null");
  return { ...field, type: types.length === 1 ? types[0] : undefined, enum: field.enum?.filter((one) => one !== null) };
}

/** Choices with titles go under `keyword`, and others in an `enum`. */
function withChoices(field: Schema, keyword: "oneOf" | "anyOf"): Schema {
  const choices = choicesOf(field);
  if (!choices) return field;
  const plain = { ...field, type: "string", enum: undefined, enumNames: undefined, oneOf: undefined, anyOf: undefined };
  return choices.some(({ title }) => title)
    ? { ...plain, [keyword]: choices.map((choice) => ({ const: choice.const, title: choice.title ?? choice.const })) }
    : { ...plain, enum: choices.map((choice) => choice.const) };
}
