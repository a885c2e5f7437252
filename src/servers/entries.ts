// Reads the servers that one agent has.
import { basename, dirname, join } from "node:path";
import { ENTRY_NAME } from "../agents/agent.ts";
import { readConfig } from "../agents/config.ts";
import type { EntryContext, Particulars } from "../agents/dialect.ts";
import type { LocatedAgent } from "../agents/locate.ts";
import type { Template } from "../agents/variables.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { type Definition, fingerprint, type ServerEntry } from "./definition.ts";
import { Obstacle, parseTemplate } from "./templates.ts";

export const NEEDS_SIGN_IN = "needs an OAuth sign-in, which only the agent that signed in can use";

/** An agent that rewrites its config in place leaves it empty or half written for less than this. */
export const REWRITE_MS = 200;

const TRANSPORTS = /^(stdio|local|remote|sse|http|streamable[-_]?http)$/i;

/** The files that `readEntries` reads, the config first. */
export function entryFiles({ agent, config, skills }: LocatedAgent): string[] {
  const side = agent.dialect?.sideFile;
  return side ? [config, join(dirname(side.beside === "config" ? config : skills[0]), side.name)] : [config];
}

/** Leaves out our own entry. Throws a `ProblemError` for a file that cannot be read. */
export async function readEntries(owner: LocatedAgent): Promise<ServerEntry[]> {
  const { value: config } = await readConfig(owner);
  const root = config[owner.agent.rootKey];
  if (!isObject(root)) return [];
  // opencode also takes its servers one level down.
  const { servers: nested } = root;
  const isGroup = isObject(nested) && Object.values(nested).every(isObject);
  const found = Object.entries(isGroup ? { ...root, servers: undefined, ...nested } : root)
    .filter((pair): pair is [string, JsonObject] => isObject(pair[1]) && !isThisProgram(pair[0], pair[1]));
  const [, sideFile] = entryFiles(owner);
  const side = sideFile && found.length > 0 ? (await readConfig({ ...owner, config: sideFile })).value : {};
  return found.map(([name, entry]) => readEntry(owner, { name, entry, config, side }));
}

/** The plain cases. A wrapper is found out when it is asked for its tools. */
function isThisProgram(name: string, { command, args }: JsonObject): boolean {
  const words = [command, args].flat().map(String);
  const isNamed = (word: string): boolean => basename(word).replace(/(@.*|\.exe|\.cmd)$/, "") === ENTRY_NAME;
  return name === ENTRY_NAME || words.some((word, index) => isNamed(word) && words[index + 1] === "serve");
}

function readEntry(owner: LocatedAgent, context: EntryContext): ServerEntry {
  const { name, entry } = context;
  const { dialect } = owner.agent;
  const particulars = dialect?.read?.(context) ?? {};
  const { isDisabled, filter = [], startSeconds, callSeconds } = particulars;
  const isOff = /^(false|no|off|0)$/i.test(String(entry.enabled).trim()) || entry.disabled === true || isDisabled;
  const common = {
    name,
    agent: owner.agent.name,
    config: owner.config,
    isEnabled: !isOff,
    filter,
    startSeconds,
    callSeconds,
    variablesFile: dialect?.hasDotenv ? join(dirname(owner.config), ".env") : undefined,
  };
  try {
    const definition = readDefinition(owner, entry, particulars);
    return { ...common, definition, identity: fingerprint(definition) };
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    return { ...common, obstacle: error.message, identity: fingerprint([name, error.message]) };
  }
}

function readDefinition(owner: LocatedAgent, entry: JsonObject, particulars: Particulars): Definition {
  const text = (key: string, value: unknown): Template => {
    if (!["string", "number", "boolean"].includes(typeof value)) throw new Obstacle(`has a "${key}" that is not text`);
    return parseTemplate(String(value), owner, owner.agent.dialect?.references);
  };
  const optional = (key: string): Template | undefined => entry[key] ? text(key, entry[key]) : undefined;
  const table = (key: string, from: JsonObject = entry): Record<string, Template> => {
    const values = from[key] ?? {};
    if (!isObject(values)) throw new Obstacle(`has a "${key}" that is not a set of names and values`);
    const given = Object.entries(values).filter(([, value]) => value !== null);
    return Object.fromEntries(given.map(([name, value]) => [name, text(`${key}.${name}`, value)]));
  };

  const kind = String(entry.type ?? entry.transport ?? "stdio");
  if (!TRANSPORTS.test(kind)) throw new Obstacle("uses a transport other than stdio, Streamable HTTP and SSE");
  const url = optional("httpUrl") ?? optional("url") ?? optional("serverUrl");
  if (url) {
    rejectAgentHeldCredentials(entry);
    const headers = { ...table("headers"), ...table("http_headers"), ...particulars.headers };
    const lowered = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
    const transport = kind === "sse" && !entry.httpUrl ? "sse" : "http";
    return { transport, url, headers: Object.fromEntries(lowered) };
  }

  // Zed once kept all of these inside `command`.
  const launch = isObject(entry.command) ? { ...entry.command, command: entry.command.path } as JsonObject : entry;
  if (!launch.command) throw new Obstacle("has neither a command nor a URL");
  if (!Array.isArray(launch.args ?? [])) throw new Obstacle(`has an "args" that is not a list`);
  const [command, ...args] = [launch.command, launch.args ?? []].flat().map((word) => text("command", word));
  if (!command) throw new Obstacle("has neither a command nor a URL");
  const env = { ...particulars.env, ...table(owner.agent.entry.environmentKey ?? "env", launch) };
  return { transport: "stdio", command, args, env, cwd: optional("cwd"), envFile: optional("envFile") };
}

function rejectAgentHeldCredentials({ auth, oauth, authProviderType, headersHelper, client_cert }: JsonObject): void {
  const usesOAuth = isObject(oauth) ? oauth.enabled !== false : oauth === true;
  if (usesOAuth || auth === "oauth" || isObject(auth) || authProviderType) throw new Obstacle(NEEDS_SIGN_IN);
  if (headersHelper) throw new Obstacle("gets its headers from a helper program, which only its own agent runs");
  if (client_cert) throw new Obstacle("needs a client certificate, which only its own agent presents");
}
