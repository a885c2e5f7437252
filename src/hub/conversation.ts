// An agent's link that outlasts its hub. It notes in the journal just enough for the next hub to carry on.
import {
  AgentLink,
  errorAnswer,
  failedCall,
  type Id,
  isModernRequest,
  isStanding,
  type LinkListener,
  type Message,
  parseMessage,
  SUBSCRIPTION_ID,
} from "../mcp/agent_link.ts";
import { END_BYTES, idInEnds } from "../process/bounded_lines.ts";
import type { Pipe } from "../process/pipes.ts";
import { INTERNAL_ERROR } from "../tools/outcome.ts";
import { GAP } from "./handed_pipe.ts";
import type { Journal } from "./journal.ts";

/** A request that has no answer yet. */
interface InFlight {
  id: Id;
  method: string;
  isModern: boolean;
  /** Kept only if asking again would do no harm. */
  line?: string;
  isAcknowledged?: boolean;
}

/** How the journal's keys begin. */
const KEY = {
  inFlight: "request ",
  /** What a new hub must be told again: the opening, the level of logging, and each subscription. */
  standing: "standing ",
  /** The hub's own id of each request that it has made. The agent gets one that no later hub can use again. */
  asked: "asked ",
  lastAsked: "last asked",
};
const HARMLESS =
  /^(initialize|ping|server\/discover|prompts\/get|tasks\/(get|result))$|\/list$|^(resources|completion|logging|subscriptions)\//;
const LONGEST_KEPT_LINE = 64 * 1024;
/** Begins the id of a request that is repeated for the hub's sake, and whose answer the agent has already had. */
const REPEATED = "mcp-discovery/repeated/";
const MAY_HAVE_RUN = "mcp-discovery's hub ended during this call. The tool may have run, wholly or in part, and was " +
  "not run again. Check what it did before you repeat the call.";
const LOST = "mcp-discovery's hub ended while this request was arriving. It did not run. Send it again.";

export class Conversation extends AgentLink {
  /** What the last read brought. None of it is acted on until the journal has it. */
  readonly #arrived: [Message, string][] = [];
  #isClosed = false;

  constructor(pipe: Pipe, private readonly journal: Journal) {
    super(pipe);
  }

  override start(listener: LinkListener): void {
    const wasWriting = this.journal.isWriting;
    super.start(listener);
    if (wasWriting) this.channel.send("");
    // Nothing can have been read yet, but the listener may not be ready until this returns.
    queueMicrotask(this.#resume());
  }

  override send(message: Message, line?: string): void {
    if (this.#isClosed) return;
    const { id, method, params } = message;
    if (method === undefined) return this.#answer(message, line);
    if (id !== undefined) return super.send({ ...message, id: this.#noteAsked(id) });
    if (method === "notifications/cancelled") {
      const [key] = this.journal.all(KEY.asked).find(([, own]) => own === params?.requestId) ?? [];
      if (key) return this.#withdraw(key);
    } else if (method === "notifications/subscriptions/acknowledged") {
      const key = keyOf(KEY.inFlight, params?._meta?.[SUBSCRIPTION_ID]);
      const listen = this.journal.get<InFlight>(key);
      if (listen?.isAcknowledged) return;
      this.#commit(key, listen && { ...listen, isAcknowledged: true });
    }
    super.send(message, line);
  }

  close(): void {
    this.#isClosed = true;
    this.channel.close();
  }

  protected override receive(line: string): void {
    const message = parseMessage(line);
    if (!message) return this.#refuse(line);
    const { id, method, params } = message;
    if (method === undefined && id !== undefined) {
      const key = keyOf(KEY.asked, id);
      const answer = { ...message, id: this.journal.get<Id>(key) };
      this.journal.set(key);
      if (answer.id !== undefined) this.#arrived.push([answer, JSON.stringify(answer)]);
      return;
    }
    if (id !== undefined) {
      const isKept = HARMLESS.test(method!) && line.length <= LONGEST_KEPT_LINE;
      const request: InFlight = {
        id,
        method: method!,
        isModern: isModernRequest(message),
        line: isKept ? line : undefined,
      };
      this.journal.set(keyOf(KEY.inFlight, id), request);
    } else if (method === "notifications/cancelled") this.journal.set(keyOf(KEY.inFlight, params?.requestId));
    else if (method === "notifications/initialized") this.journal.set(KEY.standing + method, message);
    this.#arrived.push([message, line]);
  }

  protected override afterRead(): Promise<void> | undefined {
    if (this.#isClosed) return undefined;
    this.journal.commit(true);
    for (const [message, line] of this.#arrived.splice(0)) this.listener.onMessage(message, line);
    return super.afterRead();
  }

  /** Tells the agent what was lost with the last hub, and gives the way to bring this one to where that was. */
  #resume(): () => void {
    const { journal } = this;
    for (const [key] of journal.all(KEY.asked)) this.#withdraw(key);
    const repeated = journal.all<Message>(KEY.standing)
      .map(([key, message]) => JSON.stringify(message.id === undefined ? message : { ...message, id: REPEATED + key }));
    for (const [, { id, method, isModern, line }] of journal.all<InFlight>(KEY.inFlight)) {
      if (line !== undefined) repeated.push(line);
      else if (method === "tools/call") this.send(failedCall(id, MAY_HAVE_RUN, isModern));
      else this.send(errorAnswer(id, INTERNAL_ERROR, MAY_HAVE_RUN));
    }
    return () => repeated.forEach((line) => this.listener.onMessage(parseMessage(line)!, line));
  }

  #refuse(line: string): void {
    const [start, ...rest] = line.split(GAP);
    const id = rest.length > 0 ? idInEnds(start, rest.at(-1)!.slice(-END_BYTES)) : undefined;
    if (id === undefined) this.listener.onMalformed();
    else super.send(errorAnswer(id as Id, INTERNAL_ERROR, LOST));
  }

  /** A request is in flight until the agent has all of its answer. */
  #answer(message: Message, line: string | undefined): void {
    if (String(message.id).startsWith(REPEATED)) return;
    const key = keyOf(KEY.inFlight, message.id);
    const request = this.journal.get<InFlight>(key);
    if (request?.line !== undefined && !message.error && isStanding(request.method)) {
      const standing = parseMessage(request.line)!;
      const isOver = request.method === "resources/unsubscribe";
      this.#commit(KEY.standing + (standing.params?.uri ?? request.method), isOver ? undefined : standing);
    }
    super.send(message, line);
    const settle = (): void => void (!this.#isClosed && this.journal.get(key) === request && this.#commit(key));
    if (this.channel.unsentBytes === 0) settle();
    else this.drained().then(settle);
  }

  #noteAsked(ownId: Id): number {
    const id = (this.journal.get<number>(KEY.lastAsked) ?? 0) + 1;
    this.journal.set(KEY.lastAsked, id);
    this.#commit(keyOf(KEY.asked, id), ownId);
    return id;
  }

  #withdraw(key: string): void {
    const requestId = Number(key.slice(KEY.asked.length));
    super.send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
    this.#commit(key);
  }

  #commit(key: string, value?: unknown): void {
    this.journal.set(key, value);
    // Between a read and its commit, the journal holds changes that count only together with that input.
    if (this.#arrived.length === 0) this.journal.commit();
  }
}

function keyOf(kind: string, id: unknown): string {
  return kind + JSON.stringify(id);
}
