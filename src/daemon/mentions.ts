import { basename } from "node:path";
import { readBoundedText } from "../base/file_cache.ts";
import { matcher } from "../base/glob.ts";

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

/** The options of a call as far as its own `id` or `name`, past any that are nested up to three deep. */
const OPTIONS = String.raw`(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*?`;
const NAMING = [
  String.raw`\bmcpTool\(\s*\{${OPTIONS}(?<=[{,]\s*)id\s*(?::|(?=[,}]))`,
  String.raw`\baddTool\(\s*\{${OPTIONS}(?<=[{,]\s*)name\s*(?::|(?=[,}]))`,
  String.raw`\bmcp_tool\([^()]*?\bid\s*=`,
  String.raw`\.(?:add_)?tool\([^()]*?\bname\s*=`,
  String.raw`\.registerTool\(|\bmcpTool\((?=\s*\w)`,
];
const ID_EXPRESSION = new RegExp(`(?:${NAMING.join("|")})\\s*([^,\\n]{0,200})`, "g");

/** Whether a file gives a tool an id that could come out as this one. Only a quoted id or a template rules any out. */
export function mayCompute(path: string, toolId: string): boolean {
  return textOf(path).matchAll(ID_EXPRESSION).some(([, expression]) => {
    const [, , text = "{}"] = /^f?(["'`])((?:(?!\1).)*)\1\s*(?:$|[)}])/.exec(expression) ?? [];
    return matcher([text.replace(/\$?\{[^}]*\}/g, "*")])(toolId);
  });
}

function textOf(path: string): string {
  return readBoundedText(path) ?? "";
}

function mentions(path: string, toolId: string, lead: string): boolean {
  if (!/^[\w-]{1,128}$/.test(toolId)) return false;
  return new RegExp(`${lead}${plain(toolId)}\\b`).test(
    plain(`${basename(path).replace(/^tool_/, "")}\n${textOf(path)}`),
  );
}
