// The folders that hold skills, and who reads them.
import { basename, dirname } from "node:path";
import type { LocatedAgent } from "../agents/locate.ts";
import { resolveLinks } from "../base/files.ts";
import type { Home } from "../home/home.ts";

/** These agents also find skills in folders within their folders. */
const READS_NESTED = ["codex", "cursor", "hermes", "opencode", "copilot"];

export interface Root {
  /** With links resolved: people often link one agent's whole folder to another's. It need not exist. */
  path: string;
  /** Every path by which it is known. */
  aliases: string[];
  /** The agent whose own folder it is, else the folder itself. */
  label: string;
  isNested: boolean;
}

export interface Reader {
  name: string;
  /** Its own first. */
  roots: Root[];
  isNested: boolean;
}

/** Ours comes first, and then the agents' in their order. */
export function mapRoots(home: Home, agents: LocatedAgent[]): { roots: Root[]; readers: Reader[] } {
  const roots = new Map<string, Root>();
  const rootAt = (alias: string, label: string, isNested: boolean): Root => {
    const path = resolveLinks(alias);
    const root = roots.get(path) ?? { path, aliases: [], label, isNested };
    if (!root.aliases.includes(alias)) root.aliases.push(alias);
    roots.set(path, root);
    return root;
  };
  rootAt(home.skills, home.skills, true);
  const isCommon = (folder: string): boolean => basename(dirname(folder)) === ".agents";
  for (const { agent: { name }, skills: [own] } of agents) {
    if (own && !isCommon(own)) rootAt(own, name, READS_NESTED.includes(name));
  }
  const readers = agents.filter(({ skills }) => skills.length > 0).map(({ agent: { name }, skills }) => ({
    name,
    roots: skills.map((folder) => rootAt(folder, folder, isCommon(folder))),
    isNested: READS_NESTED.includes(name),
  }));
  return { roots: [...roots.values()], readers };
}
