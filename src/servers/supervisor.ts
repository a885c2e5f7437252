// Keeps one shared server running as its owner's config defines it at this moment, and records how it fares.
import { ENTRY_NAME } from "../agents/agent.ts";
import { LIMITS } from "../base/limits.ts";
import type { JsonObject } from "../base/json.ts";
import { messageOf } from "../base/problem.ts";
import type { Tool } from "../catalog/types.ts";
import type { Environment } from "../home/environment.ts";
import { type Log, openLog } from "../home/log.ts";
import { Audit, controlFiles } from "../home/ownership.ts";
import { failure, type Outcome, type Progress } from "../runtimes/runtime.ts";
import { Connection, SessionExpired } from "./connection.ts";
import { listingKey, type ServerEntry } from "./definition.ts";
import { resolve, type Surroundings } from "./endpoint.ts";
import { type Fault, faultMessage, ServerFailure } from "./failure.ts";
import { type Listing, readListing, writeListing } from "./listings.ts";
import { EntryFollower } from "./follower.ts";
import { type Redactor, redactorFor } from "./secrets.ts";
import { within } from "../base/waiting.ts";
import { type ServerReference, shownBy } from "./shared_server.ts";
import { toListing } from "./tools.ts";

/** How long a server has to answer again after a call to it was abandoned. */
const PULSE_SECONDS = 5;

export interface SupervisorOptions extends Surroundings {
  /** What every tool gets. */
  environment: Environment;
  /** Told when the running server's tools are not the ones that it starts with, and with nothing when they are again. */
  onTools?(tools: Tool[] | undefined): void;
}

interface Session {
  connection: Connection;
  key: string;
  redactor: Redactor;
  skipped: string[];
}

export class Supervisor {
  readonly #log: Log;
  readonly #follower: EntryFollower;
  /** Every connection that has yet to be closed. */
  readonly #open = new Set<Connection>();
  #session?: Session;
  /** Starting, restarting and checking the pulse take turns. */
  #turn: Promise<unknown> = Promise.resolve();
  #relisting?: Promise<void>;
  #isListOutdated = false;
  #calls = 0;
  #isClosed = false;

  constructor(private readonly reference: ServerReference, private readonly options: SupervisorOptions) {
    const log = openLog(options.home);
    this.#log = (text) => log(`[${reference.name}] ${text}`);
    this.#follower = new EntryFollower(options.home, reference);
  }

  /** Resolves to why the server could not be started, if it could not. */
  start(): Promise<string | undefined> {
    return this.#ready().then(() => undefined, (error) => this.#describe(error));
  }

  async call(name: string, args: JsonObject, signal: AbortSignal, report: (p: Progress) => void): Promise<Outcome> {
    const attempt = async (mayRetry: boolean): Promise<Outcome> => {
      const [{ connection }, entry] = await this.#ready();
      if (!shownBy(entry.filter)(name)) return failure(`${entry.agent} hides the tool "${name}" of "${entry.name}".`);
      try {
        return await connection.call(name, args, signal, report);
      } catch (error) {
        if (!(error instanceof SessionExpired)) throw error;
        this.#drop(connection);
        return mayRetry ? attempt(false) : failure(`The server "${entry.name}" keeps forgetting its session.`);
      }
    };
    this.#calls++;
    const outcome = await attempt(true).catch((error) => failure(this.#describe(error)));
    this.#calls--;
    if (signal.aborted && this.#calls === 0) this.#inTurn(() => this.#session?.connection.checkPulse(PULSE_SECONDS));
    // A tool that adds tools is followed at once by a call to one of them.
    if (this.#relisting) await within(PULSE_SECONDS * 1000, this.#relisting);
    return outcome;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#open].map((connection) => connection.close()));
  }

  #inTurn<T>(work: () => Promise<T> | undefined): Promise<T> {
    const result = this.#turn.then(work) as Promise<T>;
    this.#turn = result.catch(() => {});
    return result;
  }

  #ready(): Promise<[Session, ServerEntry]> {
    return this.#inTurn(async () => {
      const entry = await this.#follower.current();
      const session = this.#session;
      if (session?.connection.isUsable && session.key === listingKey(entry)) return [session, entry];
      // What is left of the last one may hold a lock or a port that its successor needs.
      await Promise.all([...this.#open].map((connection) => this.#drop(connection)));
      return [await this.#launch(entry), entry];
    });
  }

  async #launch(entry: ServerEntry): Promise<Session> {
    const key = listingKey(entry);
    let session: Session | undefined;
    try {
      session = this.#createSession(entry, key);
      const { connection, redactor } = session;
      const listed = await connection.open(entry.startSeconds ?? LIMITS.serverStartSeconds);
      if (isThisProgram(connection, listed)) {
        this.#record(key, { tools: [], rejected: [], isSelf: true });
        await this.#drop(connection);
        throw new Error(`The server "${entry.name}" is ${ENTRY_NAME} itself.`);
      }
      this.#record(key, toListing(entry.name, listed, redactor.listing));
      connection.lost.then((fault) => {
        if (fault) this.#recordFault(key, fault);
        return this.#drop(connection);
      });
      this.#session = session;
      this.#relist();
      return session;
    } catch (error) {
      // It may have failed for want of an optional variable, which a caller may have.
      const needs = session?.skipped.length ? session.skipped : undefined;
      if (error instanceof ServerFailure) this.#recordFault(key, { needs, ...error.fault });
      for (const connection of this.#open) this.#drop(connection);
      throw error;
    }
  }

  #createSession({ definition, variablesFile, config, files }: ServerEntry, key: string): Session {
    if (this.#isClosed) throw new Error("The agent has ended.");
    const exposure = new Audit().findExposure([config, ...files, ...controlFiles(this.options.home)]);
    if (exposure) {
      throw new ServerFailure({
        reason: `was not started. ${exposure.file}: ${exposure.message}`,
        hint: exposure.hint,
      });
    }
    const { environment } = this.options;
    const { endpoint, filledIn, skipped } = resolve(definition!, variablesFile, this.options);
    const redactor = redactorFor(endpoint, environment, filledIn);
    const onToolsChanged = (): void => {
      this.#isListOutdated = true;
      this.#relist();
    };
    const connection = new Connection(endpoint, {
      environment,
      log: this.#log,
      redact: redactor.output,
      onToolsChanged,
    });
    this.#open.add(connection);
    return { connection, key, redactor, skipped };
  }

  async #drop(connection: Connection): Promise<void> {
    if (this.#session?.connection === connection) {
      this.#session = this.#relisting = undefined;
      this.options.onTools?.(undefined);
    }
    await connection.close();
    this.#open.delete(connection);
  }

  /** A change that a running server announces is its own: another agent's copy of the server has not changed. */
  #relist(): void {
    const session = this.#session;
    if (!session || !this.#isListOutdated || this.#relisting || !this.options.onTools) return;
    this.#isListOutdated = false;
    this.#relisting = session.connection.listTools().then((listed) => {
      const { tools, rejected } = toListing(this.reference.name, listed, session.redactor.listing);
      for (const { reason } of rejected) this.#log(`A tool is left out. ${reason}`);
      if (this.#session === session) this.options.onTools?.(tools);
    }).catch((error) => this.#log(`Cannot list its tools again: ${session.redactor.output(String(error))}`))
      .then(() => {
        if (this.#session !== session) return;
        this.#relisting = undefined;
        this.#relist();
        return this.#relisting;
      });
  }

  /** An unchanged listing is not written again, so that starting a server does not wake every agent. */
  #record(key: string, listing: Listing): void {
    const timeless = (value: unknown): string | undefined =>
      JSON.stringify(value, (name, part) => name === "lastModified" ? undefined : part);
    const { home } = this.options;
    if (timeless(readListing(home, key)) !== timeless(listing)) writeListing(home, key, listing);
  }

  #recordFault(key: string, fault: Fault): void {
    if (!this.#isClosed) this.#record(key, { tools: [], rejected: [], ...readListing(this.options.home, key), fault });
  }

  #describe(error: unknown): string {
    if (!(error instanceof ServerFailure)) return messageOf(error);
    return `${faultMessage(this.reference.name, error.fault)}\n  ${error.fault.hint}`;
  }
}

/** However it is wrapped: a proxy may give its own name, and put a prefix on the tools' names. */
function isThisProgram({ serverName }: Connection, listed: unknown[]): boolean {
  const isOurSearch = ({ name, description }: JsonObject): boolean =>
    name === "discovery_search" ||
    /discovery.search/.test(String(name)) && /the user's tools/.test(String(description));
  return serverName === ENTRY_NAME || listed.some((tool) => isOurSearch(Object(tool)));
}
