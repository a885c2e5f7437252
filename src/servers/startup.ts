// Everything that decides how a server is started for one session.
import { extname, resolve as resolvePath } from "node:path";
import { pathToFileURL } from "node:url";
import { splitWords } from "../base/command_line.ts";
import { readBoundedText } from "../base/file_cache.ts";
import { statOf } from "../base/files.ts";
import { matcher } from "../base/glob.ts";
import { type Environment, withoutPlaceholders } from "../home/environment.ts";
import { expandPath, type Home } from "../home/home.ts";
import { type Settings, SettingsFile } from "../home/settings.ts";
import type { Client, Root } from "../tools/exchange.ts";
import { withCommandsRun } from "./config/command_values.ts";
import { definingProject, type Endpoint, listingKey, type ServerEntry } from "./config/definition.ts";
import { type Inherited, resolve, type Surroundings } from "./config/endpoint.ts";
import { serverEnvironment } from "./config/inheritance.ts";
import { storedValues } from "./config/variables.ts";
import { type Listing, type Script, stampOf } from "./listing/listings.ts";

/** An older server never says that it has taken in its roots. The filesystem server refuses every path until it has. */
export const APPLYING_ROOTS_MS = 300;
/** The endings of scripts that are not for a shell. */
const OTHER_LANGUAGES = /^\.([cm]?[jt]s|py|rb|php|pl|jar)$/i;
const LONGEST_WRAPPER = 16 * 1024;
/** `cmd /c` names no path. */
const PATH_START = /^(~|\$HOME|\$\{?\w+\}?\/|\/\w\w|[a-z]:[\\/])/i;

/** A session, as servers know it. */
export interface ServerUser {
  cwd: string;
  /** All of its variables. */
  variables: Environment;
  /** How much of them its servers get. Left out: what each server's owner would pass. */
  inherits?: Inherited;
  unsetAs?: Surroundings["unsetAs"];
  /** What every tool gets, `.env` included, or what one tool file does. */
  environment(file?: string): Environment;
  /** Told what its running copy of a server offers, and with nothing when that has ended. `key` is that copy's. */
  onListing?(name: string, listing: Listing | undefined, key?: string): void;
  /** The server's own URIs of the resources that it follows. */
  subscriptions?(name: string): Iterable<string>;
  onResourceUpdated?(name: string, uri: string): void;
}

export interface Startup {
  entry: ServerEntry;
  /** Names the listing. */
  key: string;
  endpoint: Endpoint;
  /** What each of the definition's references stood for. */
  filledIn: Environment;
  /** Optional variables that are not set. */
  skipped: string[];
  environment: Environment;
  elicitation: Client["elicitation"];
  /** The server is remote, and would give its client a session if that came by itself. */
  wantsSession: boolean;
  /** Undefined for a server that is offered none. */
  roots: Root[] | undefined;
  scripts: Script[];
  /** A running server is replaced when this changes. Of `.env`, only what a definition refers to counts. */
  fingerprint: string;
  /** What it is really started with. Commands that stand for its values run now, and not for each request. */
  finish(): Promise<Pick<Startup, "endpoint" | "filledIn">>;
}

/** Throws a `ServerFailure` if a reference cannot be filled in. */
export async function prepareStartup(
  home: Home,
  entry: ServerEntry,
  user: ServerUser,
  client: Client,
): Promise<Startup> {
  const settings = new SettingsFile(home).lastUnderstood();
  const inherits = user.inherits !== "all" && isPooled(settings, entry.name) ? "named" : user.inherits;
  const around: Surroundings = { ...surroundingsOf(home, entry, user), inherits, unsetAs: user.unsetAs };
  const { endpoint, filledIn, skipped } = resolve(entry.definition!, entry.variablesFile, around);
  const local = endpoint.transport === "stdio" ? endpoint : undefined;
  const values = local?.args.map((arg) => arg.replace(/^--?[\w-]+=/, "")) ?? [];
  const named = values.map((value) => resolvePath(local!.cwd!, value));
  const program = local && /[/\\]/.test(local.command) ? [local.command] : [];
  const scripts = [...program, ...named.filter((path) => isScript(path))]
    .map((path) => ({ path, stamp: stampOf(path) })).filter(({ stamp }) => stamp !== "");

  // The filesystem server lets roots replace the folders in its arguments.
  const namesFolder = values.some((value) => mayNameFolder(value, local!.cwd!)) ||
    scripts.some(({ path }) => namesFolderInWords(shellCodeIn(path), local!.cwd!));
  const own = namesFolder ? undefined : await client.roots?.() ?? [];
  const roots = own?.length === 0 ? [{ uri: pathToFileURL(around.cwd).href }] : own;

  const key = listingKey(entry);
  const environment = entry.file ? user.environment(entry.file.id) : serverEnvironment(entry, around, settings);
  // A tool file refers to no variable, and may read any.
  const decisive = entry.file ? environment : environment.PATH;
  // A process stays in its folder when that is deleted, even if another is made at the same path.
  const fingerprint = JSON.stringify([
    key,
    endpoint,
    around.stored,
    scripts,
    decisive,
    local && statOf(local.cwd!)?.ino,
  ]);
  return {
    entry,
    key,
    endpoint,
    filledIn,
    skipped,
    environment,
    elicitation: client.elicitation,
    wantsSession: !local && !client.isModern,
    roots,
    scripts,
    fingerprint,
    finish: async () => resolve(entry.definition!, entry.variablesFile, await withCommandsRun(entry, around)),
  };
}

/** Whether the user has said that sessions may share a server's process. */
export function isPooled(settings: Settings | undefined, name: string): boolean {
  const { include = [], exclude = [] } = settings?.pool ?? {};
  return matcher(include)(name) && !matcher(exclude)(name);
}

function isScript(path: string): boolean {
  return /\.sh$/i.test(path) || OTHER_LANGUAGES.test(extname(path));
}

/** The folder may be one that only a shell can spell out, that is inside a container, or that is not mounted today. */
function mayNameFolder(argument: string, cwd: string): boolean {
  const whole = argument === "" ? undefined : statOf(expandPath(argument, cwd));
  return whole ? whole.isDirectory : namesFolderInWords(argument, cwd);
}

/** What a wrapper script runs, without its comments. Empty for any other file. */
function shellCodeIn(path: string): string {
  if (OTHER_LANGUAGES.test(extname(path))) return "";
  const text = readBoundedText(path, LONGEST_WRAPPER) ?? "";
  return path.endsWith(".sh") || /^#!.*\b(ba|da|z)?sh\b/.test(text) ? text.replace(/^\s*#.*/gm, "") : "";
}

function namesFolderInWords(line: string, cwd: string): boolean {
  const words = splitWords(line) ?? line.split(/[\s"']+/);
  return words.some((word) => PATH_START.test(word) && !statOf(expandPath(word, cwd))?.isFile);
}

/** A project's server starts in the project's root, from whichever subfolder it is called. */
export function surroundingsOf(
  home: Home,
  entry: ServerEntry,
  user: Pick<ServerUser, "cwd" | "variables">,
): Surroundings {
  return {
    home,
    cwd: entry.project?.root ?? user.cwd,
    caller: withoutPlaceholders(user.variables),
    project: definingProject(entry),
    name: entry.name,
    stored: entry.file ? {} : storedValues(home, entry),
  };
}
