import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import * as wire from "../../proto/generated/discovery_pb.ts";
import type { Problem } from "../base/problem.ts";
import type { Catalog, CatalogContent, Source, Tool } from "./types.ts";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

function encode(fields: MessageInitShape<typeof wire.ToolsListSchema>): Uint8Array {
  return toBinary(wire.ToolsListSchema, create(wire.ToolsListSchema, fields));
}

// Protobuf messages merge when they are joined, so a list is the sum of its entries, each of which is encoded once.
const encodedEntries = new WeakMap<Tool | Source, Uint8Array>();

function encodeOnce<T extends Tool | Source>(entry: T, encodeEntry: (entry: T) => Uint8Array): Uint8Array {
  let bytes = encodedEntries.get(entry);
  if (!bytes) encodedEntries.set(entry, bytes = encodeEntry(entry));
  return bytes;
}

/** Encodes everything but the version, as pieces to be joined. Equal content gives equal pieces. */
export function encodeContent(content: CatalogContent): Uint8Array[] {
  const { tools, sources, disabledTools, shadowedTools, problems, toolsDirs } = content;
  return [
    ...tools.map((tool) => encodeOnce(tool, () => encode({ tools: [toWire(tool)] }))),
    ...sources.map((source) =>
      encodeOnce(source, () => encode({ sources: [{ ...source, lastModified: BigInt(source.lastModified) }] }))
    ),
    encode({ disabledTools: disabledTools.map(toWire), shadowedTools: shadowedTools.map(toWire), problems, toolsDirs }),
  ];
}

export function encodeVersion(version: number): Uint8Array {
  return encode({ version: BigInt(version) });
}

export function decodeCatalog(bytes: Uint8Array): Catalog {
  const list = fromBinary(wire.ToolsListSchema, bytes);
  return {
    version: Number(list.version),
    tools: list.tools.map(toolFromWire),
    disabledTools: list.disabledTools.map(toolFromWire),
    shadowedTools: list.shadowedTools.map(toolFromWire),
    sources: list.sources.map(sourceFromWire),
    problems: list.problems.map(problemFromWire),
    toolsDirs: list.toolsDirs,
  };
}

function toWire(tool: Tool): MessageInitShape<typeof wire.ToolDescriptionSchema> {
  return {
    ...tool,
    inputSchema: encoder.encode(tool.inputSchema),
    outputSchema: encoder.encode(tool.outputSchema),
    lastModified: BigInt(tool.lastModified),
  };
}

function toolFromWire({ $typeName: _, $unknown: __, ...tool }: wire.ToolDescription): Tool {
  return {
    ...tool,
    inputSchema: decoder.decode(tool.inputSchema),
    outputSchema: decoder.decode(tool.outputSchema) || undefined,
    lastModified: Number(tool.lastModified),
  };
}

function sourceFromWire({ $typeName: _, $unknown: __, ...source }: wire.Source): Source {
  return {
    ...source,
    files: source.files.map(({ path, hash }) => ({ path, hash })),
    lastModified: Number(source.lastModified),
    problems: source.problems.map(problemFromWire),
    permissions: source.permissions && permissionsFromWire(source.permissions),
  };
}

function permissionsFromWire({ $typeName: _, $unknown: __, ...permissions }: wire.Permissions): Source["permissions"] {
  return permissions;
}

function problemFromWire({ file, line, column, message, hint }: wire.Problem): Problem {
  return { file, line, column, message, hint };
}
