import { compareText } from "../base/text.ts";
import type { Tool } from "../catalog/types.ts";
import type { ServerNames } from "./groups.ts";
import { termsOf } from "./terms.ts";
import { type Hit, searchIndex } from "./tool_index.ts";

const LONGEST_QUERY = 2000;
const MOST_TERMS = 32;
const JUST_SAVED_BOOST = 2;

export interface Searchable {
  tools: Tool[];
  servers: ServerNames;
  /** When the conversation began, in milliseconds since the epoch. */
  since: number;
}

export interface Ranking {
  /** The best first. */
  tools: Tool[];
  terms: string[];
  /** Nothing was named, and the best match has at most half of the terms. */
  isWeak: boolean;
}

export async function rank(query: string, { tools, servers, since }: Searchable): Promise<Ranking> {
  const wanted = query.trim().slice(0, LONGEST_QUERY);
  const terms = [...new Set(termsOf(wanted))].slice(0, MOST_TERMS);
  // A server's tools are dated by when they were learned.
  const savedAt = ({ source, lastModified }: Tool): number => servers.has(source) ? 0 : lastModified / 1000;
  const newestFirst = (a: Tool, b: Tool): number => savedAt(b) - savedAt(a) || compareText(a.id, b.id);
  if (!/[\p{L}\p{N}]/u.test(wanted)) return { tools: tools.toSorted(newestFirst), terms, isWeak: false };

  const hits = terms.length > 0 ? await searchIndex(tools, servers, terms) : [];
  for (const hit of hits) if (savedAt(hit.tool) >= since) hit.score *= JUST_SAVED_BOOST;
  hits.sort((a: Hit, b: Hit) => b.score - a.score || newestFirst(a.tool, b.tool));

  const lowered = wanted.toLowerCase();
  const named = tools.filter(({ id }) => id.length === lowered.length && id.toLowerCase() === lowered)
    .sort((a, b) => Number(b.id === wanted) - Number(a.id === wanted));
  // Part of a word, such as "kube", is worth finding only when no whole word was.
  const found = hits.length > 0 ? hits.map(({ tool }) => tool) : tools.filter(hasText(lowered)).sort(newestFirst);
  const isWeak = named.length === 0 && (hits[0]?.matched ?? 0) <= terms.length / 2;
  return { tools: [...named, ...found.filter((tool) => !named.includes(tool))], terms, isWeak };
}

function hasText(text: string): (tool: Tool) => boolean {
  const pattern = new RegExp(RegExp.escape(text), "iu");
  return ({ id, name, description }) => pattern.test(id) || pattern.test(name) || pattern.test(description);
}
