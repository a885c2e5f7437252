// What an agent's server entries can say beyond the keys that all agents share, and helpers to read that.
import { matcher } from "../base/glob.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import type { Template } from "./variables.ts";

/** Rules over a server's own tool names. The last that matches decides, and a tool that none matches is shown. */
export type ToolFilter = [pattern: string, isShown: boolean][];

export interface EntryContext {
  name: string;
  entry: JsonObject;
  /** The whole config. */
  config: JsonObject;
  /** The dialect's `sideFile`. Empty if there is none. */
  side: JsonObject;
}

export interface Particulars {
  isDisabled?: boolean;
  filter?: ToolFilter;
  startSeconds?: number;
  callSeconds?: number;
  env?: Record<string, Template>;
  headers?: Record<string, Template>;
}

export interface Dialect {
  /** Another JSON file that can switch servers or tools off. A name beside the config, or beside the skills folder. */
  sideFile?: { name: string; beside: "config" | "skills" };
  /** The agent reads variables from a `.env` beside its config. */
  hasDotenv?: boolean;
  /** References other than variables. */
  references?: RegExp[];
  read?(context: EntryContext): Particulars;
}

/** A list of names, or one name alone. Undefined if it is not given. */
export function names(value: unknown): string[] | undefined {
  return value === undefined || value === null ? undefined : [value].flat().map(String);
}

export function entriesOf(value: unknown): [string, unknown][] {
  return isObject(value) ? Object.entries(value) : [];
}

export function filterOf(only: string[] | undefined, except: string[] = []): ToolFilter {
  const rules = (patterns: string[], isShown: boolean): ToolFilter => patterns.map((pattern) => [pattern, isShown]);
  return [...only ? [...rules(["*"], false), ...rules(only, true)] : [], ...rules(except, false)];
}

/** Turns a pattern over prefixed names into one over the server's own, or into none if it is for other servers. */
export function unprefixed(pattern: string, prefix: string): string[] {
  if (pattern.startsWith(prefix)) return [pattern.slice(prefix.length)];
  return pattern.endsWith("*") && matcher([pattern])(prefix) ? ["*"] : [];
}

export function seconds(value: unknown, perSecond = 1): number | undefined {
  // Timers overflow a little past the upper bound.
  return typeof value === "number" && value > 0 ? Math.min(value / perSecond, 2_000_000) : undefined;
}
