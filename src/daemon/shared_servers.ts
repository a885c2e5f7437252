// Gives each shared server its tools, from the listings in the cache.
import { FileCache } from "../base/file_cache.ts";
import { attempt, decodeText } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import type { Catalog, DescribedSource, Tool } from "../catalog/types.ts";
import type { Environment } from "../home/environment.ts";
import type { Home } from "../home/home.ts";
import { describeEnding } from "../process/ending.ts";
import { type Listing, listingPath, listingProblems, parseListing } from "../servers/listings.ts";
import { describeServer, isUpstream, type ServerReference, type SharedServer } from "../servers/shared_server.ts";
import { toolsBySource } from "./assemble.ts";

/** Each takes a lister and a server, which may be downloading itself. */
const MOST_AT_ONCE = 4;

export class SharedServers {
  sources: DescribedSource[] = [];
  problems: Problem[] = [];
  readonly #listings = new FileCache((bytes) => parseListing(decodeText(bytes)));
  /** The tools that each name had last, which stand until a changed server has been asked for its own. */
  #lastTools: Map<string, Tool[]>;
  /** By key: the servers that are being asked for their tools, and those that wait their turn. */
  readonly #learning = new Map<string, { reference: ServerReference; dismiss?: () => void }>();
  /** By key: why asking left no listing. They are not asked again until someone says so. */
  readonly #unlearned = new Map<string, string>();

  constructor(
    private readonly home: Home,
    previous: Catalog,
    private readonly environment: () => Environment,
    private readonly onLearned: () => void,
  ) {
    const tools = toolsBySource(previous);
    this.#lastTools = new Map(
      previous.sources.filter(isUpstream).map(({ id, launch }) => [JSON.parse(launch).name, tools.get(id) ?? []]),
    );
  }

  /** The names of the servers that are being asked for their tools, or waiting for that. */
  get learning(): string[] {
    return Array.from(this.#learning.values(), ({ reference }) => reference.name);
  }

  /** Asks each server that has no listing for its tools, and those that failed if `deservesRetry` picks them. */
  update(servers: SharedServer[], deservesRetry: (name: string) => boolean): void {
    const keys = new Set(servers.map(({ reference }) => reference.key));
    for (const [key, { dismiss }] of this.#learning) {
      if (keys.has(key)) continue;
      this.#learning.delete(key);
      dismiss?.();
    }
    for (const key of this.#unlearned.keys()) if (!keys.has(key)) this.#unlearned.delete(key);
    const lastTools = this.#lastTools;
    this.#lastTools = new Map();
    this.problems = [];
    this.sources = servers.flatMap((server) => {
      const { reference, reference: { name, key } } = server;
      const listing = this.#listingOf(key);
      const isRetried = deservesRetry(name);
      if (listing || isRetried) this.#unlearned.delete(key);
      const isWanted = listing ? listing.fault && isRetried : !this.#unlearned.has(key);
      if (isWanted && !this.#learning.has(key)) this.#learning.set(key, { reference });

      const tools = listing?.tools ?? lastTools.get(name) ?? [];
      this.#lastTools.set(name, tools);
      this.problems.push(...listing ? listingProblems(reference, listing) : this.#unlearnedProblems(reference));
      return listing?.isSelf
        ? []
        : [describeServer(server, { tools, offer: listing?.offer }, tools.length === 0 && listing?.fault?.needs || [])];
    });
    this.#listings.retain(new Set(keys.values().map((key) => listingPath(this.home, key))));
    this.#startLearning();
  }

  #listingOf(key: string): Listing | undefined {
    return attempt(() => this.#listings.get(listingPath(this.home, key))?.value);
  }

  #unlearnedProblems({ name, config, key }: ServerReference): Problem[] {
    const how = this.#unlearned.get(key);
    const message = `The tools of the server "${name}" could not be learned: the process that asked it ${how}.`;
    return how
      ? [{ file: config, message, hint: `Check that ${this.home.cache} can be written, and see the log.` }]
      : [];
  }

  #startLearning(): void {
    for (const [key, job] of this.#learning.entries().take(MOST_AT_ONCE)) {
      if (job.dismiss) continue;
      const { reference } = job;
      const lister = import("../servers/lister.ts").then(({ startLister }) =>
        startLister(this.home, { reference, environment: this.environment(), variables: Deno.env.toObject() })
      );
      job.dismiss = () => void lister.then(({ kill }) => kill(), () => {});
      lister.then(({ ended }) => ended.then(describeEnding), (error) => `could not start (${error})`).then((how) => {
        if (this.#learning.get(key) !== job) return;
        this.#learning.delete(key);
        this.#unlearned.set(key, how);
        this.onLearned();
      });
    }
  }
}
