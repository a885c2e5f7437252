import { parseEnv } from "node:util";
import { decodeText } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";

export type Environment = Record<string, string>;

export interface Dotenv {
  variables: Environment;
  problems: Problem[];
}

export function parseDotenv(bytes: Uint8Array, file: string): Dotenv {
  const text = decodeText(bytes).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) {
    return {
      variables: {},
      problems: [{ file, line: 1, message: "This is not UTF-8 text.", hint: "Save it as UTF-8." }],
    };
  }
  const variables = { ...parseEnv(text) } as Environment;
  // The parser passes over what it does not understand. A line is never quoted back, as it may hold a secret.
  const valueLines = new Set(Object.values(variables).flatMap((value) => value.split("\n").slice(1)));
  const isUnderstood = (line: string): boolean =>
    /^\s*(#|$|(export\s+)?[\w.-]+\s*=)/.test(line) || valueLines.has(line) ||
    valueLines.has(line.replace(/["'`]\s*(#.*)?$/, ""));
  const problems = text.split("\n").flatMap((line, index) =>
    isUnderstood(line)
      ? []
      : [{ file, line: index + 1, message: "This line sets no variable.", hint: "Write NAME=value." }]
  );
  return { variables, problems };
}
