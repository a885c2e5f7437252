// Fills in a definition's references.
import { parseEnv } from "node:util";
import type { Template, TemplatePart } from "../agents/variables.ts";
import { readBounded } from "../base/file_cache.ts";
import { attempt, decodeText, statOf } from "../base/files.ts";
import type { Environment } from "../home/environment.ts";
import { expandPath, type Home } from "../home/home.ts";
import type { Definition, Endpoint } from "./definition.ts";
import { ServerFailure } from "./failure.ts";

export interface Surroundings {
  home: Home;
  /** The calling agent's folder. */
  cwd: string;
  /** All of the caller's variables. The server gets only those that its definition refers to. */
  caller: Environment;
}

export interface Resolved {
  endpoint: Endpoint;
  /** What each reference stood for. */
  filledIn: Environment;
}

function readText(path: string): string {
  const bytes = attempt(() => readBounded(path));
  if (bytes) return decodeText(bytes);
  throw new ServerFailure({ reason: `needs the file ${path}, which cannot be read`, hint: "Put the file back." });
}

function readVariables(path: string): Environment {
  return parseEnv(readText(path).replaceAll("\r\n", "\n")) as Environment;
}

/** A variable comes from our `.env`, else from the caller, else from the file where its owner would have found it. */
export function resolve(definition: Definition, ownersFile: string | undefined, around: Surroundings): Resolved {
  const optional = (path?: string): Environment | undefined => attempt(() => readVariables(path!));
  const variables = new Map(
    Object.entries({ ...optional(ownersFile), ...around.caller, ...optional(around.home.dotenv) }),
  );
  const filledIn: Environment = {};
  const unset = new Set<string>();
  const fillPart = (part: TemplatePart): string => {
    if (typeof part === "string") return part;
    if ("workspace" in part) return around.cwd;
    if ("file" in part) return filledIn[`secret in ${part.file}`] = readText(part.file).trim();
    const found = variables.get(part.variable);
    const value = part.fallback === undefined ? found : found || part.fallback;
    if (value === undefined) unset.add(part.variable);
    return filledIn[part.variable] = value ?? "";
  };
  const fill = (template: Template): string => template.map(fillPart).join("");
  const fillAll = (table: Record<string, Template>): Environment =>
    Object.fromEntries(Object.entries(table).map(([name, template]) => [name, fill(template)]));

  const endpoint: Endpoint = definition.transport === "stdio"
    ? {
      transport: "stdio",
      command: fill(definition.command),
      args: definition.args.map(fill),
      env: fillAll(definition.env),
      cwd: expandPath(fill(definition.cwd ?? []), around.cwd),
      envFile: definition.envFile && expandPath(fill(definition.envFile), around.cwd),
    }
    : { transport: definition.transport, url: fill(definition.url), headers: fillAll(definition.headers) };
  if (unset.size > 0) throw unsetFailure([...unset], around.home);
  return { endpoint: endpoint.transport === "stdio" ? locateFiles(endpoint) : checkAddress(endpoint), filledIn };
}

function unsetFailure(needs: string[], home: Home): ServerFailure {
  const [variables, are] = needs.length === 1 ? ["variable", "is"] : ["variables", "are"];
  return new ServerFailure({
    reason: `needs the ${variables} ${needs.join(", ")}, which ${are} not set`,
    hint: `Add ${needs.map((name) => `${name}=...`).join(" and ")} to ${home.dotenv}.`,
    needs,
  });
}

function locateFiles(local: Endpoint & { transport: "stdio" }): Endpoint {
  const { command, cwd, env, envFile } = local;
  if (!statOf(cwd!)?.isDirectory) {
    throw new ServerFailure({ reason: `is to run in ${cwd}, which is not a folder`, hint: `Correct its "cwd".` });
  }
  return {
    ...local,
    command: /[/\\]/.test(command) ? expandPath(command, cwd) : command,
    env: { ...envFile && readVariables(envFile), ...env },
  };
}

function checkAddress(remote: Endpoint & { transport: "http" | "sse" }): Endpoint {
  if (/^https?:$/.test(URL.parse(remote.url)?.protocol ?? "")) return remote;
  throw new ServerFailure({ reason: "has a URL that is not an http or https address", hint: "Correct its URL." });
}
