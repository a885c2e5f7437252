import type { Comment } from "acorn";
import { parse } from "comment-parser";
import { parseJson } from "../../../base/json.ts";
import type { Schema } from "../../../schemas/schema.ts";
import type { Module, Node } from "../syntax.ts";

export interface Tag {
  /** In lower case. */
  tag: string;
  /** As it was written. */
  spelling: string;
  type: string;
  name: string;
  optional: boolean;
  default?: string;
  description: string;
  /** Everything after the tag and its type, for tags that take no name. */
  text: string;
  /** Where the tag is in the file. */
  offset: number;
}

export interface DocComment {
  description: string;
  tags: Tag[];
}

// JSDoc wants each tag on its own line, but people write these side by side, and TypeScript lets them.
const INLINE_TAG =
  /(?<=\S)[ \t]+(?=@(?:mcptool|title|readonly|destructive|idempotent|timeout|param|returns?|property)\b)/i;

export function isDocComment(comment: Comment): boolean {
  return comment.type === "Block" && comment.value.startsWith("*");
}

/** `@param name: Text`, with a colon or dash of any script, and `@param name {type} Text`. */
const NAME_THEN_MARK =
  /^(\s*@(?:param|arg|argument|prop|property)\s+(?:\{.*?\}\s*)?(?:\[.*?\]|[\w$.[\]]+))(?:[:：–—，,]|-\s)/i;
const TYPE_AFTER_NAME = /^(\s*@(?:param|arg|argument|prop|property))\s+(\[.*?\]|[\w$.]+)\s+(\{[^@{}][^{}]*\})(?=\s|$)/i;

export function parseDocComment(comment: Comment): DocComment {
  return parseTags(comment.value.slice(1).replace(/^[^\S\r\n]*\*(?!\*) ?/gm, ""), comment.value, comment.start + 2);
}

/** Reads a comment's text, without its stars or hashes. `written` is the comment as it stands, from `start` on. */
export function parseTags(text: string, written: string, start: number): DocComment {
  const lines = text.split(/\r\n?|\n/).flatMap((line) => line.split(INLINE_TAG)).map((line) =>
    line.replace(/^(\s*@\w+)[:：]/, "$1 ").replace(TYPE_AFTER_NAME, "$1 $3 $2").replace(NAME_THEN_MARK, "$1 ")
  );
  const [block] = parse(`/**\n${lines.map((line) => ` * ${line}${line.endsWith("*/") ? "\0" : ""}`).join("\n")}\n */`, {
    spacing: "preserve",
  });
  const clean = (text: string): string => text.replaceAll("\0", "");
  let searchFrom = 0;
  const tags = block.tags.map((spec): Tag => {
    searchFrom = Math.max(searchFrom, written.indexOf(`@${spec.tag}`, searchFrom)) + 1;
    const text = spec.source.map(({ tokens }) => `${tokens.name}${tokens.postName}${tokens.description}`).join("\n");
    return {
      tag: spec.tag.toLowerCase(),
      spelling: spec.tag,
      type: spec.type,
      name: spec.name,
      optional: spec.optional,
      default: spec.default,
      description: unwrap(clean(spec.description)).replace(/^(?:[-–—:]\s+|：\s*)/, ""),
      text: clean(text).trimEnd(),
      offset: start - 1 + searchFrom,
    };
  });
  return { description: clean(block.description).trim(), tags };
}

/** A default as people write it in a tag: JSON, or text in any quotes or none. */
export function valueInTag(text: string, type: unknown): unknown {
  const bare = text.trim().replace(/^`(.*)`$/s, "$1");
  const value = parseJson(bare);
  if (![type].flat().includes("string") || typeof value === "string") return value;
  return type === "string" || value === undefined ? bare.replace(/^['‘“](.*)['’”]$/s, "$1") : value;
}

export function unwrap(text: string): string {
  return text.trim().replace(/\s*\n\s*/g, " ");
}

/** What the comments above a field or parameter say, or else the one at the end of its line. */
export function commentOn(node: Node, module: Module): string | undefined {
  const above = module.commentsBefore(node).filter((comment) =>
    // A comment that follows other code, and ends its line, is about that code.
    (module.startsLine(comment.start) || !module.text.slice(comment.start, node.start).includes("\n")) &&
    !/^\s*(deno-|eslint-|prettier-|@ts-)/.test(comment.value)
  );
  const doc = above.findLast(isDocComment);
  const trailing = module.commentAfter(node);
  const endsLine = trailing && /^[ \t]*(\r?\n|$)/.test(module.text.slice(trailing.end, trailing.end + 200));
  const chosen = doc ? [doc] : above.length > 0 ? above : endsLine ? [trailing] : [];
  const texts = chosen.flatMap((comment) => {
    if (!isDocComment(comment)) return comment.value;
    const { description, tags } = parseDocComment(comment);
    const told = tags.filter(({ tag }) => /^(desc(ription)?|remarks|example|deprecated|see)$/.test(tag));
    return [description, ...told.map(({ tag, text }) => tag.startsWith("desc") ? text : `@${tag} ${text}`)];
  });
  return unwrap(texts.join("\n")) || undefined;
}

const BOUND = /^(minimum|maximum|exclusiveMinimum|exclusiveMaximum|multipleOf|(min|max)(Length|Items))$/;

/** The keywords that a field's comment gives as tags, such as `@default 10` and `@minimum 1`. */
export function keywordsOn(node: Node, module: Module, { type }: Schema): Schema {
  const doc = module.commentsBefore(node).findLast(isDocComment);
  const entries = (doc ? parseDocComment(doc).tags : []).map(({ tag, spelling, text }): [string, unknown] => {
    if (tag === "default" || tag === "defaultvalue") return ["default", valueInTag(text, type)];
    if (tag === "pattern" || tag === "format") return [tag, text.trim()];
    const number = parseJson(text);
    return [spelling, BOUND.test(spelling) && typeof number === "number" ? number : undefined];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
