import { pathToFileURL } from "node:url";
import { formatPlace, type Place } from "../../base/problem.ts";
import { shorten } from "../../base/text.ts";

const FRAME = /(file:\/\/.+?)(?:\?v=\d+)?:(\d+):(\d+)\)?$/gm;
const LONGEST_MESSAGE = 4000;
/** Past what the runner passes on. */
const LONGEST_NAME = 30_000;

/** The innermost place in the user's own files that an error passed through. */
export function placeOfError(error: unknown, files: string[]): Place | undefined {
  // Deno decodes the URLs of a stack's frames, but not the one in a syntax error's message.
  const isAt = (url: string, { href }: URL): boolean => url === href || url === decodeURIComponent(href);
  for (const [, url, line, column] of String((error as Error)?.stack).matchAll(FRAME)) {
    const file = files.find((file) => isAt(url, pathToFileURL(file)));
    if (file !== undefined) return { file, line: Number(line), column: Number(column) };
  }
  return undefined;
}

/** An error's type and message, and those of its causes, with no stack. */
export function summariseError(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) {
    return shorten(typeof error === "string" ? error : Deno.inspect(error), LONGEST_MESSAGE);
  }
  const message = String(error.message).replace(/\s+at file:\S+:\d+:\d+/g, "").replaceAll(/\?v=\d+/g, "").trim();
  const cause = error.cause === undefined || depth > 3 ? "" : `\nCaused by: ${summariseError(error.cause, depth + 1)}`;
  return `${shorten(String(error.name), LONGEST_NAME)}: ${shorten(message, LONGEST_MESSAGE)}${cause}`;
}

export function explainError(error: unknown, files: string[]): string {
  const place = placeOfError(error, files);
  return `${summariseError(error)}${place ? `\n  at ${formatPlace(place)}` : ""}`;
}
