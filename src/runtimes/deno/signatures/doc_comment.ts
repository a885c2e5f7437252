import type { Comment } from "acorn";
import { parseJson } from "../../../base/json.ts";
import type { Schema } from "../../../schemas/schema.ts";
import { type DocComment, parseTags, unwrap, valueInTag } from "../../comments/tags.ts";
import type { Module, Node } from "../syntax.ts";

export function isDocComment(comment: Comment): boolean {
  return comment.type === "Block" && comment.value.startsWith("*");
}

export function parseDocComment(comment: Comment): DocComment {
  return parseTags(comment.value.slice(1).replace(/^[^\S\r\n]*\*(?!\*) ?/gm, ""), comment.value, comment.start + 2);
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
