import { BinaryReader } from "@bufbuild/protobuf/wire";
import type { MessageName } from "../../proto/generated/layout.ts";
import { sameBytes } from "../base/bytes.ts";
import { type Catalog, type CatalogContent, EMPTY_CATALOG, type Source, type Tool } from "./types.ts";
import { decodeMessage, encodeMessage, type NestedDecoder, type NestedEncoder } from "./wire.ts";

type Entry = Tool | Source;

function isEntry(name: MessageName): name is "ToolDescription" | "Source" {
  return name === "ToolDescription" || name === "Source";
}

/** Each entry's own message, as it was encoded or last decoded. A save then costs one entry's work, not the list's. */
const entryBytes = new WeakMap<Entry, Uint8Array>();

function bytesOf(name: MessageName, entry: Entry): Uint8Array {
  let bytes = entryBytes.get(entry);
  if (!bytes) entryBytes.set(entry, bytes = encodeMessage(name, entry));
  return bytes;
}

/** Encodes everything but the version. Equal content gives equal bytes. */
export function encodeContent(content: CatalogContent): Uint8Array {
  const { tools, disabledTools, shadowedTools, sources, problems, toolsDirs } = content;
  const encodeEntry: NestedEncoder = (name, message) =>
    isEntry(name) ? bytesOf(name, message as Entry) : encodeMessage(name, message);
  return encodeMessage("ToolsList", { tools, disabledTools, shadowedTools, sources, problems, toolsDirs }, encodeEntry);
}

/** Protobuf messages merge when they are joined, so this and the content make a list. */
export function encodeVersion(version: number): Uint8Array {
  return encodeMessage("ToolsList", { version });
}

/** Entries that `previous` has too are not decoded again, but shared with it. */
export function decodeCatalog(bytes: Uint8Array, previous: Catalog = EMPTY_CATALOG): Catalog {
  const known = { ToolDescription: finderIn(previous.tools), Source: finderIn(previous.sources) };
  const decodeEntry: NestedDecoder = (name, bytes) => {
    if (!isEntry(name)) return decodeMessage(name, bytes);
    const entry = known[name](bytes) ?? decodeMessage(name, bytes) as Entry;
    if ("outputSchema" in entry) entry.outputSchema ||= undefined;
    // Even for one that was found, so that it does not keep an older list in memory.
    entryBytes.set(entry, bytes);
    return entry;
  };
  return decodeMessage("ToolsList", bytes, decodeEntry) as Catalog;
}

/** Finds the entry that has these bytes. It is nearly always the one after the last that was found. */
function finderIn(entries: Entry[]): (bytes: Uint8Array) => Entry | undefined {
  let next = 0;
  let indexes: Map<string, number> | undefined;
  const matches = (index: number, bytes: Uint8Array): boolean =>
    index < entries.length && sameBytes(bytes, entryBytes.get(entries[index]));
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
