import type { JsonObject } from "../../base/json.ts";

export type FormatName = "json" | "toml" | "yaml";

/** The keys that lead from the top of a config to one value. */
export type KeyPath = string[];

/** One language that configs are written in. Its text has no byte order mark. */
export interface Format {
  title: string;
  /** Gives undefined for a file with nothing in it, and throws a `SyntaxFault`. */
  parse(text: string): unknown;
}

export class SyntaxFault extends Error {
  constructor(message: string, readonly offset: number) {
    super(message);
  }
}

/** A parser is loaded only for a file that needs it. */
export async function loadFormat(name: FormatName): Promise<Format> {
  if (name === "toml") return (await import("./toml.ts")).toml;
  if (name === "yaml") return (await import("./yaml.ts")).yaml;
  return (await import("./json.ts")).json;
}

export function valueAt(root: unknown, path: KeyPath): unknown {
  return path.reduce(
    (value, key) => Object.hasOwn(Object(value), key) ? (value as JsonObject)[key] : undefined,
    root,
  );
}
