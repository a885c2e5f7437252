// What a relay remembers of a session: just enough to carry it over to another hub.

type Id = string | number;

interface Message {
  id?: Id;
  method?: string;
  params?: { requestId?: Id; uri?: string; _meta?: Record<string, unknown> };
  error?: unknown;
}

const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";
const PROTOCOL_VERSION = "io.modelcontextprotocol/protocolVersion";
/** The id of a request that is repeated for the hub's sake, and whose answer the client has already had. */
const REPEATED = "mcp-discovery/repeated";
const MAY_HAVE_RUN = "mcp-discovery's hub ended during this call. The tool may have run, wholly or in part, and was " +
  "not run again. Check what it did before you repeat the call.";

function parse(line: string): Message {
  try {
    return Object(JSON.parse(line));
  } catch {
    return {};
  }
}

export class Conversation {
  /** Requests that have no answer yet. A call is never repeated, so its line is not kept. */
  readonly #inFlight = new Map<Id, { method: string; line?: string; isModern: boolean; isAcknowledged?: boolean }>();
  /** What a new hub must be told again, by what it sets: the opening, and each subscription. */
  readonly #standing = new Map<string, Message>();
  /** The hub's own id of each request that it has made. The client gets ours, which no later hub can use again. */
  readonly #asked = new Map<Id, Id>();
  #lastAsked = 0;

  /** Gives the line for the hub, if there is one. */
  fromClient(line: string): string | undefined {
    const message = parse(line);
    const { id, method, params } = message;
    if (method === undefined) return id === undefined ? line : this.#answerToHub(message);
    if (id !== undefined) {
      const isModern = params?._meta?.[PROTOCOL_VERSION] !== undefined;
      this.#inFlight.set(id, { method, line: method === "tools/call" ? undefined : line, isModern });
    } else if (method === "notifications/cancelled") this.#inFlight.delete(params?.requestId!);
    else if (method === "notifications/initialized") this.#standing.set(method, message);
    return line;
  }

  /** Gives the line for the client, if there is one. */
  fromHub(line: string): string | undefined {
    const message = parse(line);
    const { id, method, params } = message;
    if (method === undefined) {
      if (String(id).startsWith(REPEATED)) return undefined;
      this.#settle(message);
    } else if (id !== undefined) {
      this.#asked.set(++this.#lastAsked, id);
      return JSON.stringify({ ...message, id: this.#lastAsked });
    } else if (method === "notifications/cancelled") {
      const [requestId] = this.#asked.entries().find(([, own]) => own === params?.requestId) ?? [];
      return this.#asked.delete(requestId!) ? cancellationOf(requestId!) : undefined;
    } else if (method === "notifications/subscriptions/acknowledged") {
      const listen = this.#inFlight.get(params?._meta?.[SUBSCRIPTION_ID] as Id);
      if (listen?.isAcknowledged) return undefined;
      if (listen) listen.isAcknowledged = true;
    }
    return line;
  }

  /** The hub has died. Gives the lines that tell the client what is lost with it. */
  failCalls(): string[] {
    const lines = [...this.#asked.keys()].map(cancellationOf);
    this.#asked.clear();
    for (const [id, { line, isModern }] of this.#inFlight) {
      if (line !== undefined) continue;
      this.#inFlight.delete(id);
      const result = {
        content: [{ type: "text", text: MAY_HAVE_RUN }],
        isError: true,
        ...isModern && { resultType: "complete" },
      };
      lines.push(JSON.stringify({ jsonrpc: "2.0", id, result }));
    }
    return lines;
  }

  /** The lines that bring a new hub to where the last one was. The requests that are left in flight only read. */
  resume(): string[] {
    const standing = [...this.#standing].map(([key, message]) =>
      JSON.stringify(message.id === undefined ? message : { ...message, id: `${REPEATED}/${key}` })
    );
    return [...standing, ...this.#inFlight.values().flatMap(({ line }) => line === undefined ? [] : [line])];
  }

  #answerToHub(answer: Message): string | undefined {
    const id = this.#asked.get(answer.id!);
    return this.#asked.delete(answer.id!) ? JSON.stringify({ ...answer, id }) : undefined;
  }

  #settle({ id, error }: Message): void {
    const { method, line } = this.#inFlight.get(id!) ?? {};
    this.#inFlight.delete(id!);
    if (error || !/^(initialize|resources\/(un)?subscribe)$/.test(method!)) return;
    const request = parse(line!);
    const key = request.params?.uri ?? method!;
    if (method === "resources/unsubscribe") this.#standing.delete(key);
    else this.#standing.set(key, request);
  }
}

function cancellationOf(requestId: Id): string {
  return JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
}
