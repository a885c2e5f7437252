// Reads a file's @permissions without running it. Whatever looks like a declaration and is not a sound one is a
// problem, since passing over it would give the file all of the user's rights.
import type { Comment } from "acorn";
import { distance } from "fastest-levenshtein";
import { PERMISSION_KINDS, type PermissionKind, type Permissions } from "../../../trust/permissions.ts";
import type { Module } from "../syntax.ts";
import { EXAMPLE, GrantError, parseGrants, toPermissions } from "../../../trust/grants.ts";

const TAG = "permissions";
const KIND = `(?:--allow-)?(?:${PERMISSION_KINDS.join("|")})`;
/** A tag anywhere in a comment, or a line's first word. An address, or a tag in backticks, is neither. */
const CANDIDATE = /(?<![\p{L}\p{N}`"'])[@＠][ \t]?([\p{L}_-]+):?|^[ \t*/#!]*([\p{L}_-]+):?/gmu;
const STARTS_WITH_GRANT = new RegExp(`^[ \\t=(]*(?:${KIND}[ \\t]*=|(?:${KIND}|none)[ \\t]*$)`, "i");
/** Enough of a line to tell whether grants follow. */
const LOOK_AHEAD = 100;

interface Declaration {
  /** Where the tag is in the file, and where its grants are. */
  start: number;
  grantsStart: number;
  grants: string;
}

/**
 * What a TypeScript or JavaScript file declares; undefined if it does not confine itself. Throws a `ProblemError` for
 * a faulty declaration.
 */
export function permissionsOf(module: Module): Permissions | undefined {
  const codeStart = module.statements[0]?.start ?? Infinity;
  const lines: [PermissionKind, string][][] = [];
  for (const { start, grantsStart, grants } of declarationsIn(module)) {
    if (start > codeStart) {
      const hint = "Move it to the top, above the imports. It confines the whole file.";
      throw module.problemAt(start, "@permissions must come before the file's code.", hint);
    }
    try {
      lines.push(parseGrants(grants));
    } catch (error) {
      throw error instanceof GrantError
        ? module.problemAt(grantsStart + error.offset, error.message, error.hint)
        : error;
    }
  }
  return lines.length > 0 ? toPermissions(lines.flat()) : undefined;
}

/** A helper runs with the rights of the file that imports it, whatever it says itself. */
export function rejectDeclarationIn(helper: Module): void {
  for (const { start } of declarationsIn(helper)) {
    const hint = "Move it to the top of each tool_ file that imports this one.";
    throw helper.problemAt(start, "@permissions cannot confine a helper.", hint);
  }
}

function* declarationsIn(module: Module): Generator<Declaration> {
  for (const comment of module.comments) {
    for (const { text, offset } of linesOf(comment)) {
      for (const { 0: written, 1: tag, 2: firstWord, index } of text.matchAll(CANDIDATE)) {
        const start = offset + index + (tag ? 0 : written.indexOf(firstWord));
        const end = index + written.length;
        if (/^@permissions:?$/i.test(written)) {
          yield { start, grantsStart: offset + end, grants: text.slice(end) };
          break;
        }
        if (isMisspelling(tag ?? firstWord, tag !== undefined, text.slice(end, end + LOOK_AHEAD))) {
          const message = `"${tag ? written : firstWord}" looks like a misspelt @permissions.`;
          throw module.problemAt(start, message, `Write it as in: ${EXAMPLE}`);
        }
      }
    }
  }
}

function isMisspelling(word: string, isTag: boolean, following: string): boolean {
  const name = word.slice(0, 2 * TAG.length).toLowerCase();
  const isNear = distance(name, TAG) <= 2;
  if (!STARTS_WITH_GRANT.test(following)) return isTag && (isNear || name.startsWith(TAG));
  return isNear || /^(mcp)?[_-]?perm/.test(name) || (isTag && following.includes("=") && name !== "param");
}

function linesOf({ value, start }: Comment): { text: string; offset: number }[] {
  return [...value.matchAll(/.+/g)].map(({ 0: text, index }) => ({ text, offset: start + "//".length + index }));
}
