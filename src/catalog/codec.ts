import { BinaryReader } from "@bufbuild/protobuf/wire";
import { sameBytes } from "../base/bytes.ts";
import { type Catalog, type CatalogContent, EMPTY_CATALOG, type Source, type Tool } from "./types.ts";
import { decodeMessage, encodeMessage, type NestedDecoder } from "./wire.ts";

type Entry = Tool | Source;

function encodeList(fields: Partial<Catalog>): Uint8Array {
  return encodeMessage("ToolsList", fields).finish();
}

// Protobuf messages merge when they are joined, so a list is the sum of its entries, each of which is encoded once.
const encodedEntries = new WeakMap<Entry, Uint8Array>();

function encodeOnce(field: "tools" | "sources", entry: Entry): Uint8Array {
  let bytes = encodedEntries.get(entry);
  if (!bytes) encodedEntries.set(entry, bytes = encodeList({ [field]: [entry] }));
  return bytes;
}

/** Encodes everything but the version, as pieces to be joined. Equal content gives equal pieces. */
export function encodeContent(content: CatalogContent): Uint8Array[] {
  const { tools, sources, disabledTools, shadowedTools, problems, toolsDirs } = content;
  return [
    ...tools.map((tool) => encodeOnce("tools", tool)),
    ...sources.map((source) => encodeOnce("sources", source)),
    encodeList({ disabledTools, shadowedTools, problems, toolsDirs }),
  ];
}

export function encodeVersion(version: number): Uint8Array {
  return encodeList({ version });
}

/** The bytes that each entry was last decoded from. */
const decodedEntries = new WeakMap<Entry, Uint8Array>();

/** A save changes one entry in thousands. Those that `previous` has too are not decoded again, but shared with it. */
export function decodeCatalog(bytes: Uint8Array, previous: Catalog = EMPTY_CATALOG): Catalog {
  const known = { ToolDescription: finderIn(previous.tools), Source: finderIn(previous.sources) };
  const decodeEntry: NestedDecoder = (name, bytes) => {
    if (name !== "ToolDescription" && name !== "Source") return decodeMessage(name, bytes);
    const entry = known[name](bytes) ?? decodeMessage(name, bytes) as Entry;
    if ("outputSchema" in entry) entry.outputSchema ||= undefined;
    // Even for one that was found, so that it does not keep an older list in memory.
    decodedEntries.set(entry, bytes);
    return entry;
  };
  return decodeMessage("ToolsList", bytes, decodeEntry) as Catalog;
}

/** Finds the entry that has these bytes. It is nearly always the one after the last that was found. */
function finderIn(entries: Entry[]): (bytes: Uint8Array) => Entry | undefined {
  let next = 0;
  let indexes: Map<string, number> | undefined;
  const matches = (index: number, bytes: Uint8Array): boolean =>
    index < entries.length && sameBytes(bytes, decodedEntries.get(entries[index]));
  return (bytes) => {
    if (entries.length === 0) return undefined;
    if (matches(next, bytes)) return entries[next++];
    indexes ??= new Map(entries.map(({ id }, index) => [id, index]));
    const index = indexes.get(idOf(bytes));
    if (index === undefined) return undefined;
    next = index + 1;
    return matches(index, bytes) ? entries[index] : undefined;
  };
}

/** Both kinds of entry begin with their id. */
function idOf(bytes: Uint8Array): string {
  const reader = new BinaryReader(bytes);
  return bytes.length > 0 && reader.tag()[0] === 1 ? reader.string() : "";
}
