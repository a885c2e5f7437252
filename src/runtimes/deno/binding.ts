import type { ToolContext } from "../../../sdk/typescript/mcp_sdk.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Schema } from "../../schemas/schema.ts";
import { isMcpResult } from "../mcp_results.ts";
import { failure, type Outcome } from "../runtime.ts";
import { type Exports, findSchema } from "./libraries/addresses.ts";
import { handlerContext } from "./libraries/handler_context.ts";
import { callOpencodeTool, isOpencodeTool } from "./libraries/opencode.ts";
import { parseWith, type StandardSchema } from "./libraries/standard_schema.ts";
import { marked } from "./marks.ts";
import { isContent, outcomeOf } from "./results.ts";
import { InvalidArguments, Reviver } from "./revive.ts";

/** How a call's arguments become a function's parameters. The indexer works it out, so that hosts need no parser. */
export interface Binding {
  export: string;
  parameters: Parameter[];
  /** The input schema, if it has marks. */
  marked?: Schema;
  /** What 0.1.0 has for that, in which every date-time is a `Date`. */
  dates?: Schema;
  /** The tool's `output` is a library's schema. */
  parsesResult?: boolean;
}

/** What is given to a parameter that is not listed. An optional callback gets nothing. */
export type Supplied = "context" | "signal" | "handler context" | "nothing";

export type Parameter =
  | Supplied
  /** All arguments, as one object. */
  | "all"
  | { name: string; isRest?: boolean }
  /** Some arguments, as one object. With `hasDefault`, the parameter keeps its default if none was sent. */
  | { fields: string[]; hasDefault?: boolean };

/** Calls the tool that a binding names. Throws what that throws. */
export async function callBound(
  binding: Binding,
  exports: Exports,
  sent: JsonObject,
  { context, inspect }: { context: ToolContext; inspect: boolean },
): Promise<Outcome> {
  const schema = binding.marked ?? (binding.dates && markDates(binding.dates));
  let args = sent;
  try {
    if (schema) args = await new Reviver(schema, exports, context.signal).revive(sent) as JsonObject;
  } catch (error) {
    if (error instanceof InvalidArguments) return { kind: "error", message: error.message, isInvalid: true };
    throw error;
  }
  const values = binding.parameters.flatMap((parameter) => valuesFor(parameter, args, context));
  const tool = exports[binding.export] as (...values: unknown[]) => unknown;
  // deno-lint-ignore no-debugger
  if (inspect) debugger;
  const returned = await (isOpencodeTool(tool) ? callOpencodeTool(tool, args, context) : tool(...values));
  if (!binding.parsesResult || isContent(returned) || isMcpResult(returned)) return outcomeOf(returned);
  const output = await findSchema({ name: binding.export, path: ["output"] }, exports) as StandardSchema;
  const { value, faults } = await parseWith(output, returned);
  return faults ? failure(`The tool ran, but its result does not match its declared type:${faults}`) : outcomeOf(value);
}

function valuesFor(parameter: Parameter, args: JsonObject, context: ToolContext): unknown[] {
  if (parameter === "context") return [context];
  if (parameter === "signal") return [context.signal];
  if (parameter === "handler context") return [handlerContext(context)];
  if (parameter === "nothing") return [undefined];
  if (parameter === "all") return [args];
  if ("name" in parameter) {
    const value = Object.hasOwn(args, parameter.name) ? args[parameter.name] : undefined;
    return parameter.isRest ? value as unknown[] ?? [] : [value];
  }
  const own = Object.entries(args).filter(([name]) => parameter.fields.includes(name));
  return [own.length === 0 && parameter.hasDefault ? undefined : Object.fromEntries(own)];
}

function markDates(schema: Schema): Schema {
  return JSON.parse(JSON.stringify(schema), (_, part) => part?.format === "date-time" ? marked(part, "Date") : part);
}
