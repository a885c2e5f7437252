// Writes one of our servers as an entry that works in an agent by itself: in its keys, and with the values that we hold.
import { homedir } from "node:os";
import { type Agent, ENTRY_CALL_SECONDS, forCommands, type RemoteShape, withLaunch } from "../../agents/agent.ts";
import { askingFor } from "../../agents/asked_variables.ts";
import type { ToolFilter } from "../../agents/dialect.ts";
import { reachedBy, referenceTo } from "../../agents/named_entry.ts";
import type { Template } from "../../agents/variables.ts";
import { attempt } from "../../base/files.ts";
import type { JsonObject } from "../../base/json.ts";
import { shellWord } from "../../base/text.ts";
import { nest, valueAt } from "../../formats/format.ts";
import { expandPath, type Home } from "../../home/home.ts";
import { merged } from "../../servers/config/declarations.ts";
import type { LocalServer, RemoteServer, ServerEntry } from "../../servers/config/definition.ts";
import { readVariables } from "../../servers/config/variables.ts";
import { asTwoLists } from "../servers/portable_entry.ts";
import type { PlacedEntry } from "./entries.ts";
import { Spelling } from "./spelling.ts";

export interface DialectEntry {
  entry: JsonObject;
  /** What could not be carried over, each as a sentence. */
  notes: string[];
  /** As in `Spelling`. */
  getsSecret?: boolean;
}

/**
 * Replaces how `placed` reaches its server. `agentsOwn` are the variables that its agent has been filling in. Throws a
 * `ProblemError` if the agent cannot run this server.
 */
export function inDialect(
  home: Home,
  server: ServerEntry,
  placed: PlacedEntry,
  agentsOwn: string[] = [],
): DialectEntry {
  const { agent, agent: { entry: shape } } = placed;
  const definition = server.definition!;
  const spelling = new Spelling(home, server, placed, agentsOwn);
  const base = { ...shape.nameKey && { [shape.nameKey]: placed.name }, ...placed.entry };
  if (definition.transport === "stdio") {
    const { launch, inherited } = localKeys(definition, spelling, agent);
    const entry = askingFor(agent, reachedBy(agent, base, "stdio", launch), inherited);
    return { entry, notes: spelling.notes, getsSecret: spelling.getsSecret };
  }
  const remote = shape.remote?.[definition.transport];
  if (!remote) {
    throw spelling.refusal(`${agent.title} cannot reach a server over ${definition.transport.toUpperCase()}`);
  }
  const entry = reachedBy(agent, base, definition.transport, remoteKeys(definition, spelling, remote));
  // Codex refuses a remote entry that asks for variables.
  if (typeof agent.inherits.asks === "object") delete entry[agent.inherits.asks.listKey];
  const signIn = `If ${server.name} needs a sign-in, make one in ${agent.title}: ours cannot be copied` +
    (definition.oauth ? `, and nor were its "oauth" settings in ${home.config}.` : ".");
  return {
    entry,
    notes: [...spelling.notes, ...Object.keys(definition.headers).length === 0 || definition.oauth ? [signIn] : []],
    getsSecret: spelling.getsSecret,
  };
}

/** Adds the limits that we have so far applied for the agent: which tools are hidden, and how long a call may take. */
export function withLimits(
  { agent, name }: PlacedEntry,
  { entry, notes, getsSecret }: DialectEntry,
  filters: ToolFilter[],
  callSeconds?: number,
): DialectEntry {
  const { filterKeys = [], timeLimits = {} } = agent.entry;
  const { include, exclude } = asTwoLists(filters);
  const scale = (callSeconds ?? 0) / ENTRY_CALL_SECONDS;
  // Our own entry's limit, where it is a whole day, shows the key and its unit.
  const limits = Object.entries(timeLimits).filter(([, limit]) =>
    scale > 0 && Number(limit) % ENTRY_CALL_SECONDS === 0
  );
  const timed = {
    ...Object.fromEntries(limits.map(([key, limit]) => [key, Math.round(Number(limit) * scale)])),
    ...entry,
  };
  if (!include && !exclude) return { entry: timed, notes, getsSecret };
  const lists = [include, exclude];
  const hasKeys = filterKeys.length === 2 && !lists.flat().some((pattern) => /[*?]/.test(pattern ?? "")) &&
    filterKeys.every((key, index) => !lists[index] || valueAt(entry, key.split(".")) === undefined);
  if (hasKeys) {
    const filters = filterKeys.flatMap((key, index) =>
      lists[index] ? [nest(key.split("."), lists[index]) as JsonObject] : []
    );
    return { entry: filters.reduce(merged, timed), notes, getsSecret };
  }
  const hidden = [include && `all but ${include.join(", ") || "none"}`, exclude?.join(", ")].filter(Boolean).join(
    ", and ",
  );
  return {
    entry: timed,
    notes: [...notes, `Hide these tools of ${name} in ${agent.title}'s own rules, as we did: ${hidden}.`],
    getsSecret,
  };
}

function localKeys(
  definition: LocalServer<Template>,
  spelling: Spelling,
  agent: Agent,
): { launch: JsonObject; inherited: string[] } {
  const { environmentKey = "env", takesCwd } = agent.entry;
  // An agent with no syntax for variables can still pass one on under its own name.
  const isInherited = ([name, template]: [string, Template]): boolean =>
    !referenceTo(agent, name) && spelling.variableIn(template) === name;
  const { true: inherited = [], false: written = [] } = Object.groupBy(
    Object.entries(definition.env),
    (pair) => `${isInherited(pair)}` as const,
  );
  const envFile = definition.envFile && spelling.text(definition.envFile);
  const fromFile = envFile && attempt(() => readVariables({ path: expandPath(envFile, "/") }).variables);
  if (envFile && !fromFile) throw spelling.refusal(`its envFile, ${envFile}, cannot be read from here`);
  // The last wins, as when we start the server.
  const env = {
    ...spelling.values(Object.entries(fromFile || {})),
    ...spelling.table(written),
    ...spelling.unnamedValues(),
  };

  let [command, ...args] = [definition.command, ...definition.args].map((template) =>
    spelling.text(template, forCommands(agent))
  );
  const cwd = definition.cwd && withoutTilde(spelling.text(definition.cwd));
  if (cwd && !takesCwd) {
    if (Deno.build.os === "windows") throw spelling.refusal(`${agent.title} cannot start a server in another folder`);
    [command, args] = ["/bin/sh", ["-c", `cd ${shellWord(cwd)} && exec "$@"`, "sh", command, ...args]];
  }
  const launch = {
    ...withLaunch(agent, {}, { command: withoutTilde(command), args }),
    ...Object.keys(env).length > 0 && { [environmentKey]: env },
    ...cwd && takesCwd && { cwd },
  };
  return { launch, inherited: inherited.map(([name]) => name) };
}

function remoteKeys(
  { url, headers, caFile }: RemoteServer<Template>,
  spelling: Spelling,
  shape: RemoteShape,
): JsonObject {
  const { urlKey = "url", headersKey = "headers", bearerVariableKey, headerVariablesKey, caFileKey } = shape;
  const keys: JsonObject = { [urlKey]: spelling.text(url) };
  if (caFile) {
    const path = withoutTilde(spelling.text(caFile));
    if (caFileKey) keys[caFileKey] = path;
    else spelling.notes.push(`The agent has to trust the certificates in ${path}, and its entry has no key for that.`);
  }
  const written = Object.entries(headers).filter(([name, template]) => {
    const token = name === "authorization" && template[0] === "Bearer " && spelling.variableIn(template.slice(1));
    const whole = spelling.variableIn(template);
    if (token && bearerVariableKey) keys[bearerVariableKey] = token;
    else if (whole && headerVariablesKey) {
      keys[headerVariablesKey] = { ...Object(keys[headerVariablesKey]), [name]: whole };
    } else return true;
  });
  return written.length > 0 ? { ...keys, [headersKey]: spelling.table(written) } : keys;
}

/** Agents do not expand it. */
function withoutTilde(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, homedir);
}
