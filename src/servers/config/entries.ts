// Reads the servers that one owner has.
import { forCommands, launchPart } from "../../agents/agent.ts";
import type { EntryDetails } from "../../agents/dialect.ts";
import { namedEntryOf } from "../../agents/named_entry.ts";
import type { Template } from "../../agents/variables.ts";
import { splitWords } from "../../base/command_line.ts";
import { statOf } from "../../base/files.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { expandPath } from "../../home/home.ts";
import { announcesSignIn, mapSettings, readOAuthSettings } from "../client/oauth/settings.ts";
import { type Declaration, type Owner, readDeclarations } from "./declarations.ts";
import { type Definition, fingerprint, type ServerEntry } from "./definition.ts";
import { Obstacle, parseTemplate } from "./templates.ts";

/** An agent that rewrites its config in place leaves it empty or half written for less than this. */
export const REWRITE_MS = 200;

const TRANSPORTS = /^(stdio|local|remote|sse|http|streamable[-_]?http)$/i;

/** Leaves out our shared entry. Throws a `ProblemError` for a file that cannot be read. */
export async function readEntries(owner: Owner): Promise<ServerEntry[]> {
  return (await readDeclarations(owner)).map((declaration) => readEntry(owner, declaration));
}

function readEntry(owner: Owner, declaration: Declaration): ServerEntry {
  const { name, entry, files, plugin } = declaration;
  const { isDisabled, filter = [], optional, obstacle, entry: standIns, env, headers, ...settings } =
    owner.agent.dialect?.read?.(declaration, owner) ?? {};
  const isOff = /^(false|no|off|0)$/i.test(String(entry.enabled).trim()) || entry.disabled === true;
  const common = {
    ...settings,
    name,
    agent: owner.agent.name,
    config: owner.config,
    files,
    project: owner.project,
    otherReaders: owner.otherReaders,
    plugin: plugin?.name,
    isEnabled: !isOff && !isDisabled && !settings.disabledBy,
    announcesSignIn: announcesSignIn(entry),
    filter,
  };
  const pointsTo = owner.project ? undefined : namedEntryOf(owner.agent, entry)?.server;
  if (pointsTo !== undefined) return { ...common, pointsTo, identity: fingerprint({ pointsTo }) };
  try {
    const definition = readDefinition(owner, declaration, { obstacle, entry: standIns, env, headers });
    // A sign-in belongs to the address, however each agent would ask for it, and whatever it trusts.
    const identity = fingerprint({ ...definition, oauth: undefined, caFile: undefined });
    return { ...common, definition: { ...definition, optional }, identity };
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    return { ...common, obstacle: error.message, identity: fingerprint([name, error.message]) };
  }
}

function readDefinition(owner: Owner, declaration: Declaration, details: EntryDetails): Definition {
  if (details.obstacle) throw new Obstacle(details.obstacle);
  const { commandKey = "command", remote } = owner.agent.entry;
  const written = { ...declaration.entry, ...launchPart(owner.agent, declaration.entry) };
  const entry: JsonObject = { ...written, command: written[commandKey], ...details.entry };
  const text = (key: string, value: unknown): Template => {
    if (!["string", "number", "boolean"].includes(typeof value)) throw new Obstacle(`has a "${key}" that is not text`);
    const agent = key === "command" ? forCommands(owner.agent) : owner.agent;
    return parseTemplate(String(value), { ...owner, agent }, declaration.plugin?.constants);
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
  const url = optional("httpUrl") ?? optional("url") ?? optional("serverUrl") ??
    optional(remote?.http?.urlKey ?? "url");
  if (url) {
    rejectAgentHeldCredentials(entry);
    const headers = { ...table("headers"), ...table("http_headers"), ...details.headers };
    const lowered = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
    const transport = kind === "sse" && !entry.httpUrl ? "sse" : "http";
    const settings = readOAuthSettings(entry, owner.agent.dialect?.redirectUri);
    const oauth = settings && mapSettings(settings, (value, key) => text(key, value));
    const caKey = remote?.http?.caFileKey;
    // Hermes also takes `false` there, and checking is never switched off.
    const caFile = caKey && typeof entry[caKey] === "string" ? optional(caKey) : undefined;
    return { transport, url, headers: Object.fromEntries(lowered), ...oauth && { oauth }, ...caFile && { caFile } };
  }

  // Zed once kept all of these inside `command`.
  const launch = isObject(entry.command) ? { ...entry.command, command: entry.command.path } as JsonObject : entry;
  if (!launch.command) throw new Obstacle("has neither a command nor a URL");
  if (!Array.isArray(launch.args ?? [])) throw new Obstacle(`has an "args" that is not a list`);
  const [cwd, given] = [optional("cwd"), [launch.args ?? []].flat()];
  const folder = cwd?.length === 1 && typeof cwd[0] === "string" ? expandPath(cwd[0], owner.project?.root) : undefined;
  const isLine = owner.agent.dialect?.splitsCommand && typeof launch.command === "string" &&
    isCommandLine(text("command", launch.command), given.length > 0, folder ?? owner.project?.root);
  const words = isLine ? splitWords(String(launch.command)) : [launch.command].flat();
  if (!words) throw new Obstacle(`has a "command" with a quote that is not closed, or that ends in a backslash`);
  const [command, ...args] = [...words, ...given].map((word) => text("command", word));
  if (!command) throw new Obstacle("has neither a command nor a URL");
  const env = { ...details.env, ...table(owner.agent.entry.environmentKey ?? "env", launch) };
  return { transport: "stdio", command, args, env, cwd, envFile: optional("envFile") };
}

/** As in "npx some-server@latest". A path may have spaces too, so one that exists, or begins with a reference, is not. */
function isCommandLine([start, ...rest]: Template, hasArguments: boolean, folder: string | undefined): boolean {
  if (typeof start !== "string" || !/\S\s/.test(start)) return false;
  const isFile = (path: string): boolean => statOf(expandPath(path, folder))?.isFile === true;
  if (rest.length === 0 && isFile(start)) return false;
  // Beside `args`, a path is usually whole, though it may hold a reference or be on a disk that is not mounted.
  const [program = ""] = splitWords(start) ?? [];
  return !hasArguments || (program !== "" && !/[/\\]/.test(program)) || isFile(program);
}

function rejectAgentHeldCredentials(entry: JsonObject): void {
  const { authProviderType = "dynamic_discovery", headersHelper = entry.http_headers_helper, client_cert } = entry;
  if (authProviderType !== "dynamic_discovery") {
    throw new Obstacle("uses Google credentials, which only its own agent presents");
  }
  if (headersHelper) throw new Obstacle("gets its headers from a helper program, which only its own agent runs");
  if (client_cert) throw new Obstacle("needs a client certificate, which only its own agent presents");
}
