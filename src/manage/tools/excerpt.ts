// The lines of a tool's code around a place.
import { readBoundedText } from "../../base/file_cache.ts";
import type { Place } from "../../base/problem.ts";
import { shorten } from "../../base/text.ts";
import type { Source } from "../../catalog/types.ts";

const LINES_AROUND = 2;
const LONGEST_LINE = 200;

export interface Excerpt extends Place {
  line: number;
  /** The number of the first of `lines`. */
  from: number;
  lines: string[];
}

/** Only the code of `sources` is ever quoted: a config or `.env` may hold secrets. */
export function excerptAt(place: Place, sources: Source[]): Excerpt | undefined {
  const { file, line, column } = place;
  if (!line || !sources.some((source) => filesOf(source).includes(file))) return undefined;
  const from = Math.max(1, line - LINES_AROUND);
  const lines = readBoundedText(file)?.trimEnd().split(/\r?\n/).slice(from - 1, line + LINES_AROUND);
  return lines?.length
    ? { file, line, column, from, lines: lines.map((text) => shorten(text, LONGEST_LINE)) }
    : undefined;
}

/** A call's error names its place as FILE:LINE. */
export function excerptNamedIn(message: string, source: Source): Excerpt | undefined {
  for (const file of filesOf(source)) {
    const [, line] = new RegExp(`${RegExp.escape(file)}:(\\d+)`).exec(message) ?? [];
    if (line) return excerptAt({ file, line: Number(line) }, [source]);
  }
}

/** A Python source also depends on settings, which may name a private index. */
function filesOf({ id, files }: Source): string[] {
  const isCode = (path: string, index: number): boolean => index === 0 || /\.([cm]?[jt]sx?|py)$/.test(path);
  return files.length > 0 ? [id, ...files.map(({ path }) => path).filter(isCode)] : [];
}
