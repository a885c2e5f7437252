// What each agent's server entries can say beyond the keys that all of them share.
import { isObject, type JsonObject } from "../base/json.ts";
import { valueAt } from "../agents/formats/format.ts";
import { matcher } from "../base/glob.ts";
import type { Template } from "./definition.ts";
import type { ToolFilter } from "./shared_server.ts";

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

function names(value: unknown): string[] | undefined {
  return value === undefined || value === null ? undefined : [value].flat().map(String);
}

function filterOf(only: string[] | undefined, except: string[] = []): ToolFilter {
  const rules = (patterns: string[], isShown: boolean): ToolFilter => patterns.map((pattern) => [pattern, isShown]);
  return [...only ? [...rules(["*"], false), ...rules(only, true)] : [], ...rules(except, false)];
}

/** Turns a pattern over prefixed names into one over the server's own, or into none if it is for other servers. */
function unprefixed(pattern: string, prefix: string): string[] {
  if (pattern.startsWith(prefix)) return [pattern.slice(prefix.length)];
  return pattern.endsWith("*") && matcher([pattern])(prefix) ? ["*"] : [];
}

function seconds(value: unknown, perSecond = 1): number | undefined {
  // Timers overflow a little past the upper bound.
  return typeof value === "number" && value > 0 ? Math.min(value / perSecond, 2_000_000) : undefined;
}

function entriesOf(value: unknown): [string, unknown][] {
  return isObject(value) ? Object.entries(value) : [];
}

function variable(name: unknown): Template {
  return [{ variable: String(name) }];
}

function readClaudeCode({ name, side }: EntryContext): Particulars {
  const server = `mcp__${name.replace(/[^\w-]/g, "_")}`;
  const denied = (names(valueAt(side, ["permissions", "deny"])) ?? [])
    .flatMap((rule) => rule === server ? ["*"] : unprefixed(rule, `${server}__`));
  return { filter: filterOf(undefined, denied) };
}

function readCodex({ entry }: EntryContext): Particulars {
  const forwarded = [entry.env_vars ?? []].flat().map((item) => isObject(item) ? item.name : item);
  const token = entry.bearer_token_env_var;
  return {
    filter: filterOf(names(entry.enabled_tools), names(entry.disabled_tools)),
    startSeconds: seconds(entry.startup_timeout_sec) ?? seconds(entry.startup_timeout_ms, 1000),
    callSeconds: seconds(entry.tool_timeout_sec),
    env: Object.fromEntries(forwarded.map((name) => [name, variable(name)])),
    headers: {
      ...Object.fromEntries(entriesOf(entry.env_http_headers).map(([header, name]) => [header, variable(name)])),
      ...token !== undefined && { Authorization: ["Bearer ", ...variable(token)] },
    },
  };
}

function readHermes({ entry }: EntryContext): Particulars {
  // An empty `include` is no filter, and any other makes `exclude` void.
  const only = names(valueAt(entry, ["tools", "include"]));
  return {
    filter: only?.length ? filterOf(only) : filterOf(undefined, names(valueAt(entry, ["tools", "exclude"]))),
    startSeconds: seconds(entry.connect_timeout),
    callSeconds: seconds(entry.timeout),
  };
}

function readGemini({ name, entry, config, side }: EntryContext): Particulars {
  const id = name.trim().toLowerCase();
  const isListed = (list: string): boolean | undefined =>
    names(valueAt(config, ["mcp", list]))?.some((listed) => listed.trim().toLowerCase() === id);
  return {
    isDisabled: isListed("excluded") || isListed("allowed") === false || valueAt(side, [id, "enabled"]) === false,
    filter: filterOf(names(entry.includeTools)?.map((tool) => tool.split("(")[0]), names(entry.excludeTools)),
    callSeconds: seconds(entry.timeout, 1000),
  };
}

function readOpencode({ name, config }: EntryContext): Particulars {
  const prefix = `${name.replace(/[^\w-]/g, "_")}_`;
  const rules = [...entriesOf(config.tools), ...entriesOf(config.permission)];
  return {
    filter: rules.flatMap(([pattern, verdict]) =>
      unprefixed(pattern, prefix).map((own): ToolFilter[number] => [own, verdict !== false && verdict !== "deny"])
    ),
  };
}

const EDITOR_ONLY = /\$\{(?<foreign>(?:input|command|config)(?=:)|workspaceFolderBasename)[^}]*\}/g;

export const DIALECTS: Record<string, Dialect | undefined> = {
  "claude-code": { sideFile: { name: "settings.json", beside: "skills" }, read: readClaudeCode },
  "codex": { read: readCodex },
  "copilot": {
    read: ({ entry }) => ({ filter: filterOf(names(entry.tools)), callSeconds: seconds(entry.timeout, 1000) }),
  },
  "cursor": { references: [EDITOR_ONLY] },
  "gemini": { sideFile: { name: "mcp-server-enablement.json", beside: "config" }, hasDotenv: true, read: readGemini },
  "hermes": { hasDotenv: true, read: readHermes },
  "opencode": { references: [/\{file:(?<file>[^}]+)\}/g], read: readOpencode },
  "qwen": { hasDotenv: true, read: readGemini },
  "vscode": { references: [EDITOR_ONLY] },
  "windsurf": {
    references: [/\$\{file:(?<file>[^}]+)\}/g],
    read: ({ entry }) => ({ filter: filterOf(undefined, names(entry.disabledTools)) }),
  },
};
