// Reads the MCP Registry, or another that has its API (v0.1). Every text in an answer is a stranger's.
import { Buffer } from "node:buffer";
import { decodeText } from "../../base/files.ts";
import { isObject, type JsonObject, nonEmptyText, parseJson } from "../../base/json.ts";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { messageOf, UserError } from "../../base/problem.ts";
import { oneLine, shorten, singleSpaced } from "../../base/text.ts";
import { type Network, NetworkFailure } from "../client/http/network.ts";

const OFFICIAL_REGISTRY = "https://registry.modelcontextprotocol.io";

const SERVER_ID = /^[a-z\d.-]+\/[\w.-]+$/i;
const OFFICIAL_META = "io.modelcontextprotocol.registry/official";
const REQUEST_SECONDS = 30;
const PAGE_SIZE = 100;
const MOST_PAGES = 10;
const MOST_MATCHES = 100;

export interface RegistryServer {
  /** Such as `io.github.someone/weather`. */
  id: string;
  version: string;
  description: string;
  /** The account or domain that the registry has checked its publisher to own. */
  publisher: string;
  /** Where its publisher says that its code is. Nobody has checked that. */
  repository: string | null;
  status: "active" | "deprecated" | "deleted";
  /** Why it is not active, if the registry says. */
  statusMessage: string | null;
  serverJson: JsonObject;
}

export class RegistryClient implements Disposable {
  readonly #base: string;

  constructor(
    private readonly network: Network,
    address: string = OFFICIAL_REGISTRY,
    private readonly seconds: number = REQUEST_SECONDS,
  ) {
    const url = URL.parse(address);
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new UserError(`"registry" in config.json is not an http or https address, such as ${OFFICIAL_REGISTRY}.`);
    }
    this.#base = url.href.replace(/(\/v0(\.1)?(\/servers)?)?\/*$/, "");
  }

  /** The newest version of each server that has one of the words in its id, and the rest there or in its description. */
  async search(words: string[]): Promise<{ servers: RegistryServer[]; hasMore: boolean }> {
    const wanted = words.map((word) => word.toLowerCase());
    const found = new Map<string, RegistryServer>();
    let hasMore = false;
    // The API takes one piece of text, and looks for it in ids alone.
    for (const search of new Set(wanted)) {
      let cursor = "";
      for (let page = 0; page < MOST_PAGES && found.size < MOST_MATCHES; page++) {
        const query = new URLSearchParams({
          search,
          version: "latest",
          limit: `${PAGE_SIZE}`,
          ...cursor && { cursor },
        });
        const answer = await this.#get(`servers?${query}`);
        if (!Array.isArray(answer?.servers)) throw this.#notARegistry();
        for (const server of answer.servers.flatMap((item) => serverIn(item) ?? [])) {
          const text = `${server.id} ${server.serverJson.title ?? ""} ${server.description}`.toLowerCase();
          if (server.status !== "deleted" && wanted.every((word) => text.includes(word))) found.set(server.id, server);
        }
        cursor = nonEmptyText(Object(answer.metadata).nextCursor) ?? "";
        if (!cursor) break;
      }
      hasMore ||= cursor !== "";
    }
    const isDeprecated = ({ status }: RegistryServer): number => Number(status === "deprecated");
    return { servers: [...found.values()].sort((a, b) => isDeprecated(a) - isDeprecated(b)), hasMore };
  }

  /** `wanted` is ID or ID@VERSION. */
  async find(wanted: string): Promise<RegistryServer> {
    const [, id, version = "latest"] = /^([^@]*)(?:@(.+))?$/s.exec(wanted) ?? [];
    const hint = "Find its id with `mcp-discovery server search WORDS`.";
    if (!SERVER_ID.test(id ?? "")) throw new UserError(`A server's id looks like io.github.OWNER/NAME. ${hint}`);
    const answer = await this.#get(`servers/${encodeURIComponent(id)}/versions/${encodeURIComponent(version)}`);
    if (!answer) throw new UserError(`${this.#host} has no server ${wanted}. ${hint}`);
    const server = serverIn(answer);
    if (server?.id !== id || (version !== "latest" && server.version !== version)) throw this.#notARegistry();
    if (server.status !== "deleted") return server;
    const reason = server.statusMessage ? ` It says: ${server.statusMessage}` : "";
    throw new UserError(`${id} ${server.version} has been deleted from ${this.#host}, so it was not added.${reason}`);
  }

  [Symbol.dispose](): void {
    this.network.close();
  }

  /** The address may hold a password. */
  get #host(): string {
    return new URL(this.#base).host;
  }

  #notARegistry(): UserError {
    return new UserError(`${this.#host} did not answer as an MCP registry does. Check "registry" in config.json.`);
  }

  /** Undefined where there is no such thing. */
  async #get(path: string): Promise<JsonObject | undefined> {
    const signal = AbortSignal.timeout(1000 * this.seconds);
    let response: Response, body: unknown;
    try {
      response = await this.network.fetch(`${this.#base}/v0.1/${path}`, {
        signal,
        headers: { accept: "application/json" },
      });
      body = parseJson(await readText(response));
    } catch (error) {
      const failure = error instanceof NetworkFailure ? error.fault.reason : `could not be read: ${messageOf(error)}`;
      const reason = signal.aborted ? `did not answer in ${this.seconds} s` : failure;
      throw new UserError(
        `The registry at ${this.#host} ${reason}.\n  Check your connection and any proxy, and try again.`,
      );
    }
    if (response.status === 404) return undefined;
    if (!response.ok) {
      // The specification has "error", and the official registry "detail".
      const said = nonEmptyText(Object(body).error ?? Object(body).detail);
      const hint = response.status === 429 || response.status >= 500 ? "\n  Try again later." : "";
      throw new UserError(
        `The registry at ${this.#host} answered ${response.status}${said ? `: ${lineOf(said)}` : "."}${hint}`,
      );
    }
    if (!isObject(body)) throw this.#notARegistry();
    return body;
  }
}

async function readText({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    if ((size += chunk.length) > LIMITS.fileBytes) {
      throw new Error(`its answer is over ${formatBytes(LIMITS.fileBytes)}`);
    }
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

/** Short, on one line, and with nothing that a terminal would obey. */
export function lineOf(text: unknown): string {
  return oneLine(shorten(singleSpaced(nonEmptyText(text) ?? "").trim(), 300));
}

/** Undefined for an item that does not follow the API. */
export function serverIn(item: unknown): RegistryServer | undefined {
  const { server, _meta } = Object(item);
  if (!isObject(server) || !SERVER_ID.test(nonEmptyText(server.name) ?? "") || !nonEmptyText(server.version)) {
    return undefined;
  }
  const { status, statusMessage } = Object(Object(_meta)[OFFICIAL_META]);
  const [namespace] = String(server.name).split("/");
  const account = /^io\.github\.(.+)/.exec(namespace)?.[1];
  return {
    id: String(server.name),
    version: lineOf(server.version),
    description: lineOf(server.description),
    publisher: account ? `github.com/${account}` : namespace.split(".").reverse().join("."),
    repository: lineOf(Object(server.repository).url) || null,
    status: status === "deprecated" || status === "deleted" ? status : "active",
    statusMessage: lineOf(statusMessage) || null,
    serverJson: server,
  };
}
