// A host's side of `context.ask`.
import type { Answer } from "../../../sdk/typescript/mcp_sdk.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { jsonSchemaOf } from "./libraries/json_schemas.ts";
import { isShape, isStandardSchema, parseWith, type StandardSchema } from "./libraries/standard_schema.ts";

/** `put` takes JSON Schema. Where a library's schema was given, the answer is what that library makes of it. */
export async function askWith(given: unknown, put: (schema: unknown) => Promise<Answer>): Promise<Answer> {
  const answer = await put(
    isObject(given) || isStandardSchema(given) ? (await jsonSchemaOf(given, "input")).schema : given,
  );
  if (answer.action !== "accept") return answer;
  if (isStandardSchema(given)) return { ...answer, content: await parse(given, answer.content) as JsonObject };
  for (const [name, field] of isShape(given) ? Object.entries(given) : []) {
    answer.content[name] = await parse(field, answer.content[name], name);
  }
  return answer;
}

async function parse(schema: StandardSchema, content: unknown, ...place: string[]): Promise<unknown> {
  const { value, faults } = await parseWith(schema, content, place);
  if (faults) throw new Error(`The answer does not fit the form:${faults}`);
  return value;
}
