// Reads back what `deno compile` put into a binary: the list that it prints leaves most of it out.
// The layout is that of serialize_binary_data_section, in Deno's cli/standalone/binary.rs.
import { Buffer } from "node:buffer";
import { filesOf } from "./staging.ts";

type Entry = { File: { n: string; o: [offset: number, length: number] } } | { Dir: { n: string; e: Entry[] } };

export interface Embedded {
  metadata: Record<string, unknown>;
  files: Map<string, Uint8Array>;
}

const LENGTH_BYTES = 8;

export function readEmbedded(path: string): Embedded {
  const binary = Buffer.from(Deno.readFileSync(path));
  /** Each piece of JSON follows its own length. */
  function jsonAt(start: number): [value: unknown, end: number] {
    if (start < 0) throw new Error(`${path} does not hold a program in the layout of this version of Deno`);
    const end = start + Number(binary.readBigUInt64LE(start - LENGTH_BYTES));
    return [JSON.parse(binary.toString("utf8", start, end)), end];
  }
  const [metadata, metadataEnd] = jsonAt(binary.indexOf('{"argv":[],"seed":'));
  const [entries, entriesEnd] = jsonAt(binary.indexOf('[{"', metadataEnd));
  const data = binary.subarray(entriesEnd + LENGTH_BYTES);

  const flatten = (entries: Entry[], prefix: string): [string, Uint8Array][] =>
    entries.flatMap((entry): [string, Uint8Array][] => {
      if ("Dir" in entry) return flatten(entry.Dir.e, `${prefix}${entry.Dir.n}/`);
      const { n: name, o: [offset, length] } = entry.File;
      return [[`${prefix}${name}`, data.subarray(offset, offset + length)]];
    });
  return { metadata: metadata as Embedded["metadata"], files: new Map(flatten(entries as Entry[], "")) };
}

/** How a binary's files differ from the staged ones. Empty if it holds all of them, byte for byte, and no others. */
export function differences(binary: string, staged: string): string[] {
  const [found, wanted] = [readEmbedded(binary).files, filesOf(staged)];
  return [...new Set([...wanted.keys(), ...found.keys()])].flatMap((name) => {
    const [a, b] = [found.get(name), wanted.get(name)];
    return !a ? [`${name} is missing`] : !b ? [`${name} is extra`] : Buffer.compare(a, b) ? [`${name} differs`] : [];
  });
}
