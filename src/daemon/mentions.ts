import { basename } from "node:path";
import { readBounded } from "../base/file_cache.ts";
import { attempt, decodeText } from "../base/files.ts";

const TOP_LEVEL = "(\\n|export +)(default +)?(async +)?(function|const|def) +";

const plain = (text: string): string => text.toLowerCase().replace(/[_-]/g, "");

/** Guesses, without loading it, whether a file defines a tool: its name or its text has the id, in any case style. */
export function mayDefine(path: string, toolId: string): boolean {
  return mentions(path, toolId, "\\b");
}

/** A stricter guess: the id is the file's name, or stands where a tool is given its name. */
export function seemsToDefine(path: string, toolId: string): boolean {
  return mentions(path, toolId, `(^|${TOP_LEVEL}|@mcptool +|\\b(id|name) *[:=] *["'])`);
}

function mentions(path: string, toolId: string, lead: string): boolean {
  if (!/^[\w-]{1,128}$/.test(toolId)) return false;
  const text = attempt(() => decodeText(readBounded(path))) ?? "";
  return new RegExp(`${lead}${plain(toolId)}\\b`).test(plain(`${basename(path).replace(/^tool_/, "")}\n${text}`));
}
