// A BM25 index of a list of tools. One process serves many sessions, so indexes are shared and built in short slices.
import MiniSearch from "minisearch";
import { snakeCase } from "../base/text.ts";
import { sleep } from "../base/waiting.ts";
import type { Tool } from "../catalog/types.ts";
import { partsOf, type Schema } from "../schemas/schema.ts";
import type { ServerNames } from "./groups.ts";
import { termsOf } from "./terms.ts";

/** The name is part of the text as well, so a word in it counts twice. */
const FIELDS = ["name", "text"];
/** "repo" finds "repository", though less surely. Shorter terms begin too many words. */
const SHORTEST_PREFIX = 4;
/** What follows this in a description is a manual, and would cost more than it finds. */
const LONGEST_TEXT = 4000;
const SLICE_MS = 8;
const MOST_INDEXES = 4;
const IDLE_MS = 10 * 60_000;

export interface Hit {
  tool: Tool;
  score: number;
  /** How many of the query's terms it has. */
  matched: number;
}

interface Document {
  id: string;
  tool: Tool;
  server: string | undefined;
}

function fieldOf({ id, tool, server = "" }: Document, field: string): string {
  if (field === "id") return id;
  const name = `${id} ${initialsIn(id)} ${tool.name === id ? "" : tool.name} ${id.startsWith(server) ? "" : server}`;
  if (field === "name") return name.slice(0, LONGEST_TEXT);
  const schema: Schema = JSON.parse(tool.inputSchema);
  const argumentNames = partsOf([schema], schema).flatMap(({ properties = {} }) => Object.keys(properties));
  const texts = [name, tool.description, argumentNames.join(" ")];
  return texts.map((text) => text.slice(0, LONGEST_TEXT)).join(" ");
}

/** People shorten two words to their initials: "pr" for create_pull_request. */
function initialsIn(id: string): string {
  const initials = snakeCase(id).match(/(?<![a-z])[a-z]/g) ?? [];
  return initials.slice(1).map((letter, index) => initials[index] + letter).join(" ");
}

function readsTheSame(a: Tool, b: Tool | undefined): boolean {
  return a === b ||
    (a.source === b?.source && a.name === b.name && a.description === b.description && a.inputSchema === b.inputSchema);
}

class ToolIndex {
  readonly #index = new MiniSearch<Document>({
    fields: FIELDS,
    extractField: fieldOf,
    tokenize: termsOf,
    processTerm: (term) => term,
    searchOptions: {
      prefix: (term) => term.length >= SHORTEST_PREFIX,
      tokenize: (terms) => terms.split(" "),
      bm25: { k: 1.2, b: 0.75, d: 0 },
    },
  });
  readonly #documents = new Map<string, Document>();
  /** The list of the latest search, which the index holds once that has had its turn. */
  #promised: Tool[] = [];
  #held: Tool[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  /** How many tools must be added or removed before it can answer for this list. */
  distanceTo(tools: Tool[]): number {
    if (tools === this.#promised) return 0;
    const byId = new Map(this.#promised.map((tool) => [tool.id, tool]));
    const shared = tools.filter((tool) => readsTheSame(tool, byId.get(tool.id))).length;
    return tools.length + byId.size - 2 * shared;
  }

  /** Searches take turns, so each is scored over its own caller's tools and no others. */
  search(tools: Tool[], servers: ServerNames, terms: string[]): Promise<Hit[]> {
    this.#promised = tools;
    const hits = this.#queue.then(async () => {
      if (tools !== this.#held) await inSlices(this.#changesFor(tools, servers));
      return this.#index.search(terms.join(" ")).map(({ id, score, queryTerms: { length: matched } }) => (
        // The library multiplies by the number of terms matched, which lets two common words outweigh a rare one.
        { tool: this.#documents.get(id)!.tool, score: score / matched, matched }
      ));
    });
    this.#queue = hits.catch(() => {});
    return hits;
  }

  *#changesFor(tools: Tool[], servers: ServerNames): Generator<void> {
    const wanted = new Map(tools.map((tool) => [tool.id, tool]));
    for (const [id, document] of this.#documents) {
      if (readsTheSame(document.tool, wanted.get(id))) document.tool = wanted.get(id)!;
      else {
        this.#documents.delete(id);
        yield this.#index.remove(document);
      }
    }
    for (const tool of tools.filter(({ id }) => !this.#documents.has(id))) {
      const document = { id: tool.id, tool, server: servers.get(tool.source) };
      this.#documents.set(tool.id, document);
      yield this.#index.add(document);
    }
    this.#held = tools;
  }
}

async function inSlices(steps: Iterable<void>): Promise<void> {
  let began = performance.now();
  for (const _ of steps) {
    if (performance.now() - began < SLICE_MS) continue;
    await sleep(0);
    began = performance.now();
  }
}

/** The latest used comes first. */
let indexes: ToolIndex[] = [];
let idleTimer: ReturnType<typeof setTimeout> | undefined;

/** The tools that have any of the terms. Lists that are much alike share an index, which is edited to fit each. */
export function searchIndex(tools: Tool[], servers: ServerNames, terms: string[]): Promise<Hit[]> {
  const index = indexes.find((index) => index.distanceTo(tools) <= tools.length / 4) ?? new ToolIndex();
  indexes = [...new Set([index, ...indexes])].slice(0, MOST_INDEXES);
  clearTimeout(idleTimer);
  Deno.unrefTimer(idleTimer = setTimeout(() => indexes = [], IDLE_MS));
  return index.search(tools, servers, terms);
}
