// What a server last told one agent in one folder. A named entry answers from this until its first call.
import { attempt, removeFile, writeAtomically } from "../../base/files.ts";
import { isObject, type JsonObject, parseKeepingDigits } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Home } from "../../home/home.ts";
import { fingerprint } from "../../servers/config/definition.ts";
import { folderKey } from "../../servers/listing/folder_listings.ts";
import { listingPath, makeListingsFolder } from "../../servers/listing/listings.ts";
import type { Startup } from "../../servers/startup.ts";
import { INTERNAL_ERROR } from "../../tools/outcome.ts";
import { CLIENT_CAPABILITIES, type Message, PROTOCOL_VERSION } from "../agent_link.ts";

const REMEMBERED_VERSION = 1;
/** The requests with which agents begin, and which run nothing. */
const OPENING =
  /^(initialize|server\/discover|logging\/setLevel|(tools|prompts|resources|resources\/templates)\/list)$/;
const METHOD_NOT_FOUND = -32601;
/** Resources are the user's data, such as tables or files, and change while no server runs. */
const RESOURCES_MS = 5 * 60_000;

export type Reply = Pick<Message, "result" | "error"> & { acknowledgement?: JsonObject };

/** Who is told, and where. */
interface Listener {
  agent: string | undefined;
  folder: string;
  /** The agent's `initialize`. What it says that the agent can do decides what some servers list. */
  opening(): Message | undefined;
}

interface Stored {
  version: number;
  /** A hash of the server's definition, values and code. With any other, nothing here counts. */
  basis: string;
  replies: Record<string, Reply & { expiresAt?: number }>;
  /** It asks for the agent's roots as it starts. */
  asksForRoots?: boolean;
}

export function isOpening({ method, params }: Message): boolean {
  // A modern agent listens for changes from the start. That needs no server until it names a resource.
  return method === "subscriptions/listen"
    ? !Object(params?.notifications).resourceSubscriptions?.length
    : OPENING.test(method!);
}

/** A failure may pass, and so may having no tools, which no call would ever put right. */
function isLasting({ method }: Message, { result, error }: Reply): boolean {
  if (!error) return Object(result).tools?.length !== 0;
  // An older server refuses the question about its era in its own way. Python's SDK 1 calls it invalid.
  return error.code === METHOD_NOT_FOUND || (method === "server/discover" && error.code !== INTERNAL_ERROR);
}

export class Remembered {
  readonly #path: string;
  readonly #isRemote: boolean;
  #stored: Stored;

  constructor(
    private readonly home: Home,
    { key, endpoint, filledIn, scripts }: Startup,
    private readonly listener: Listener,
  ) {
    this.#path = listingPath(home, folderKey(key, "named", listener.agent, listener.folder));
    this.#isRemote = endpoint.transport !== "stdio";
    const basis = fingerprint([endpoint, filledIn, scripts]);
    const stored = attempt(() => parseKeepingDigits(Deno.readTextFileSync(this.#path), [["replies"]])) as
      | Stored
      | undefined;
    const isCurrent = stored?.version === REMEMBERED_VERSION && stored.basis === basis && isObject(stored.replies);
    this.#stored = isCurrent ? stored : { version: REMEMBERED_VERSION, basis, replies: {} };
  }

  get asksForRoots(): boolean {
    return this.#stored.asksForRoots === true;
  }

  replyTo(request: Message): Reply | undefined {
    const { expiresAt = Infinity, ...reply } = this.#stored.replies[this.keyOf(request)] ?? { expiresAt: 0 };
    return isOpening(request) && Date.now() < expiresAt ? reply : undefined;
  }

  /** A reply that shows one of the server's secrets is not kept. */
  note(request: Message, reply: Reply, hideSecrets: (text: string) => string): void {
    const [key, text] = [this.keyOf(request), JSON.stringify(reply)];
    const { expiresAt: _, ...before } = this.#stored.replies[key] ?? {};
    // Asking a remote server again starts nothing, so its word on how long a list lasts is followed.
    const ttlMs = (this.#isRemote ? reply.result?.ttlMs : undefined) ??
      (Object(reply.result).resources?.length ? RESOURCES_MS : undefined);
    const isKept = isLasting(request, reply) && ttlMs !== 0 && hideSecrets(text) === text;
    if (isKept ? ttlMs === undefined && JSON.stringify(before) === text : !(key in this.#stored.replies)) return;
    // A server that greets differently is another version.
    if (request.method === "initialize" && key in this.#stored.replies) this.#stored.replies = {};
    if (isKept) {
      this.#stored.replies[key] = { ...reply, expiresAt: typeof ttlMs === "number" ? Date.now() + ttlMs : undefined };
    } else delete this.#stored.replies[key];
    this.#save();
  }

  noteAskingForRoots(): void {
    if (!this.#stored.asksForRoots) (this.#stored.asksForRoots = true, this.#save());
  }

  keyOf(request: Message): string {
    const { method, params: { _meta, clientInfo: _, ...params } = {} } = request;
    const opening = method === "initialize" ? undefined : this.listener.opening()?.params;
    const client = [
      opening?.protocolVersion ?? _meta?.[PROTOCOL_VERSION],
      opening?.capabilities ?? _meta?.[CLIENT_CAPABILITIES],
    ];
    return `${method} ${fingerprint([params, client])}`;
  }

  #save(): void {
    const text = JSON.stringify(this.#stored);
    makeListingsFolder(this.home);
    attempt(() => text.length <= LIMITS.listBytes ? writeAtomically(this.#path, text) : removeFile(this.#path));
  }
}
