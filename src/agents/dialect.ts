// What an agent's server entries can say beyond the keys that all agents share, and helpers to read that.
import { matcher } from "../base/glob.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import type { Environment } from "../home/dotenv.ts";
import type { AgentPaths } from "../home/state.ts";
import { type ApprovalRule, approvalRules } from "./approvals.ts";
import type { Plugin, PluginFiles } from "./plugins.ts";
import type { Template } from "./variables.ts";

/** Rules over a server's own tool names. The last that matches decides, and a tool that none matches is shown. */
export type ToolFilter = [pattern: string, isShown: boolean][];

export interface EntryContext {
  name: string;
  entry: JsonObject;
  /** The whole config. */
  config: JsonObject;
  /** The dialect's `sideFiles`, in order. One that is missing is empty. */
  sides: JsonObject[];
  /** The plugin that brings it, and its name there. */
  plugin?: Plugin & { serverName: string };
}

/** A file in which an agent finds variables that its environment lacks. */
export interface VariablesFile {
  path: string;
  /** For a file that is not read as our own `.env` is. */
  parse?(text: string, environment: Environment): Environment;
}

/** What is kept of an entry just as its agent's dialect reads it. */
export interface EntrySettings {
  /** The setting that switches it off, where that is not plain from the entry. */
  disabledBy?: string;
  /** The entry only holds settings for a server that the agent itself provides. Its obstacle is then no problem. */
  isProvided?: boolean;
  /** Of our own list: what is hidden only from the agents that get it through the shared entry. */
  sharedFilter?: ToolFilter;
  /** Of our own list: it reaches only the agents that `share` gives it to, as an agent's server does. */
  followsShare?: boolean;
  approvals?: ApprovalRule[];
  startSeconds?: number;
  callSeconds?: number;
  variablesFile?: VariablesFile;
}

/** What an agent makes of an entry, beyond the keys that all agents share. */
export interface EntryDetails extends EntrySettings {
  isDisabled?: boolean;
  /** Why only its own agent may run it, as the end of a sentence that begins with its name. */
  obstacle?: string;
  filter?: ToolFilter;
  /** Keys that stand in for the entry's own. */
  entry?: JsonObject;
  env?: Record<string, Template>;
  headers?: Record<string, Template>;
  /** Those of `env` and `headers` that are left out when their variable is not set. */
  optional?: string[];
}

/** A set of settings that the user switches to, with a config that stands in for the usual one. */
export interface Profile {
  name: string;
  config: string;
}

/** How a project's files switch servers and tools off, besides what `read` finds in the project's configs. */
export interface ProjectSwitches {
  /** Files, from the project's root, that are each read in place of the first of the dialect's `sideFiles`. */
  sideFiles?: string[];
  /** A project's entry that has only these keys defines no server. It adjusts the one of that name. */
  entryKeys?: string[];
  /** The key, in those files or in a local scope, that lists the project's servers that the user has declined. */
  declinedKey?: string;
}

export interface Dialect {
  profiles?(config: string, files: PluginFiles): Profile[];
  /** The configs that it merges, each over the ones before. Left out: its one config. */
  mergedConfigs?(paths: AgentPaths): string[];
  /** Other files, in its config's format unless named `.toml` or `.json`, that have rules on servers or tools. */
  sideFiles?(paths: AgentPaths): string[];
  projectSwitches?: ProjectSwitches;
  /** The other agents whose user-level servers it starts too, by what its own config says. */
  alsoLoadsServersOf?(config: JsonObject): string[];
  /** References other than variables. Each captures a `file`, or a `foreign` kind that we cannot fill in. */
  references?: RegExp[];
  /** A `command` may be a whole command line, which any `args` follow. */
  splitsCommand?: boolean;
  /** Where its sign-ins send the browser back to, unless an entry says. A vendor accepts only that for a client id. */
  redirectUri?: string;
  read?(context: EntryContext, paths: AgentPaths): EntryDetails;
  /** Those that are installed for the user, less any that a file other than its config switches off. */
  plugins?(paths: AgentPaths, files: PluginFiles): Plugin[];
  /** For an agent whose config has a say in that. */
  enablesPlugin?(plugin: Plugin, config: JsonObject): boolean;
  /** It runs a plugin's server beside another of the same name. Other agents run only the first. */
  runsNamesakes?: boolean;
}

/** A list of names, or one name alone. Undefined if it is not given. */
export function names(value: unknown): string[] | undefined {
  return value === undefined || value === null ? undefined : [value].flat().map(String);
}

/** For an agent to which an empty list is the same as none. */
export function namesIfAny(value: unknown): string[] | undefined {
  return names(value)?.length ? names(value) : undefined;
}

export function entriesOf(value: unknown): [string, unknown][] {
  return isObject(value) ? Object.entries(value) : [];
}

export function filterOf(only: string[] | undefined, except: string[] = []): ToolFilter {
  const rules = (patterns: string[], isShown: boolean): ToolFilter => patterns.map((pattern) => [pattern, isShown]);
  return [...only ? [...rules(["*"], false), ...rules(only, true)] : [], ...rules(except, false)];
}

/** Turns a glob over prefixed names into globs over the server's own, or into none if it is for other servers. */
export function unprefixed(pattern: string, prefix: string): string[] {
  const after = (glob: string, character: string): string[] =>
    glob[0] === "*"
      ? [glob, ...after(glob.slice(1), character)]
      : ["?", character].includes(glob[0])
      ? [glob.slice(1)]
      : [];
  let rests = [pattern.replace(/\*+/g, "*")];
  for (const character of prefix) rests = [...new Set(rests.flatMap((rest) => after(rest, character)))];
  return rests.includes("*") ? ["*"] : rests.filter(Boolean);
}

/** What Claude Code, and the agents that took after it, put before the names of a server's tools. */
export function toolPrefix(serverName: string): string {
  return `mcp__${serverName.replace(/[^\w-]/g, "_")}__`;
}

/** The tools of a server that rules such as `mcp__SERVER` and `mcp__SERVER__TOOL` name. */
export function toolsInRules(rules: string[], serverName: string): string[] {
  const prefix = toolPrefix(serverName);
  return rules.flatMap((rule) => `${rule}__` === prefix ? ["*"] : unprefixed(rule, prefix));
}

/** The tools of a server that such rules in `permissions.deny` name. */
export function deniedTools(settings: JsonObject[], serverName: string): string[] {
  return toolsInRules(settings.flatMap(({ permissions }) => names(Object(permissions).deny) ?? []), serverName);
}

/** Reads `permissions.allow`, `.ask` and `.deny`, in which a rule may end in a condition: `TOOL(CONDITION)`. */
export function permissionRules(settings: JsonObject[], serverName: string): ApprovalRule[] {
  const listed = (list: string): string[] =>
    settings.flatMap(({ permissions }) => names(Object(permissions)[list]) ?? []);
  const plain = (list: string): string[] =>
    toolsInRules(listed(list).filter((rule) => !rule.includes("(")), serverName);
  const conditional = [...listed("ask"), ...listed("deny")].filter((rule) => rule.includes("("));
  return [
    ...approvalRules(plain("allow"), "allow", "permissions.allow"),
    ...approvalRules(plain("ask"), "ask", "permissions.ask"),
    ...approvalRules(
      toolsInRules(conditional.map((rule) => rule.split("(")[0]), serverName),
      "inspect",
      "rule on its arguments",
    ),
  ];
}

/** Shows only what both show. Each pattern of `limit` is a whole name, or `*`. */
export function narrowed(filter: ToolFilter, limit: ToolFilter): ToolFilter {
  const shows = (rules: ToolFilter, name: string): boolean =>
    rules.findLast(([pattern]) => matcher([pattern])(name))?.[1] ?? true;
  const named = limit.filter(([name]) => name !== "*")
    .map(([name]): ToolFilter[number] => [name, shows(limit, name) && shows(filter, name)]);
  return [...shows(limit, "*") ? filter : filterOf([]), ...named];
}

export function seconds(value: unknown, perSecond = 1): number | undefined {
  // Timers overflow a little past the upper bound.
  return typeof value === "number" && value > 0 ? Math.min(value / perSecond, 2_000_000) : undefined;
}

/** Gives a server each of these variables under its own name. */
export function forwarding(variables: string[]): Record<string, Template> {
  return Object.fromEntries(variables.map((variable) => [variable, [{ variable }]]));
}

/** The header for a token that is in the variable of this name, if one is named. */
export function bearerFrom(variable: unknown): Record<string, Template> {
  return variable ? { Authorization: ["Bearer ", { variable: String(variable) }] } : {};
}
