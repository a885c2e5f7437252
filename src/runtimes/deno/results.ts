import type { JsonObject } from "../../base/json.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { messageOf } from "../../base/problem.ts";
import { failure, type Outcome } from "../runtime.ts";

const CONTENT = Symbol.for("mcp_sdk.content");

export function isContent(value: unknown): value is { blocks: JsonObject[] } {
  return typeof value === "object" && value !== null && CONTENT in value;
}

/** Left to itself, JSON turns a Map into `{}` and NaN into `null` without a word. */
function toJson(_key: string, value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`JSON has no ${value}`);
  if (typeof value === "function") throw new TypeError("JSON has no functions");
  if (value instanceof Promise) throw new TypeError("it holds a promise that was not awaited");
  if (isContent(value)) throw new TypeError("images and other content cannot be nested; join them with content()");
  if (ArrayBuffer.isView(value)) throw new TypeError("it holds raw bytes; use image(), audio() or resource()");
  return value;
}

/** Turns what a tool returned into what can be sent. */
export function outcomeOf(returned: unknown): Outcome {
  let json: string | undefined;
  try {
    json = JSON.stringify(isContent(returned) ? returned.blocks : returned, toJson);
  } catch (error) {
    return failure(`The tool ran, but its result cannot be sent: ${messageOf(error)}.`);
  }
  if (json === undefined) return { kind: "value" };
  // The runner applies the exact limits. This one keeps a runaway result from being copied to it.
  if (json.length > LIMITS.contentBytes) {
    const limit = formatBytes(isContent(returned) ? LIMITS.contentBytes : LIMITS.valueBytes);
    return failure(
      `The tool ran, but its result is over the limit of ${limit}. Write it to a file and return the path.`,
    );
  }
  const value = JSON.parse(json);
  return isContent(returned) ? { kind: "content", result: { content: value } } : { kind: "value", value };
}

/** What `context.call` gives for another tool's outcome. Content can be returned again as it is. */
export function valueOf(outcome: Outcome): unknown {
  if (outcome.kind === "error") throw new Error(outcome.message);
  if (outcome.kind === "value") return outcome.value;
  const { content, structuredContent, isError } = outcome.result;
  const text = content.filter(({ type }) => type === "text").map((block) => block.text);
  if (isError) throw new Error(text.join("\n"));
  return structuredContent ?? (text.length === content.length ? text.join("\n") : { blocks: content, [CONTENT]: true });
}
