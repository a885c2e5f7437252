import type { Comment } from "acorn";
import { parse } from "comment-parser";
import type { Module, Node } from "../syntax.ts";

export interface Tag {
  /** In lower case. */
  tag: string;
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

export function parseDocComment(comment: Comment): DocComment {
  const lines = comment.value.slice(1).split(/\r\n?|\n/)
    .flatMap((line) => line.replace(/^\s*\*(?!\*) ?/, "").split(INLINE_TAG));
  const [block] = parse(`/**\n${lines.map((line) => ` * ${line}`).join("\n")}\n */`, { spacing: "preserve" });
  let searchFrom = 0;
  const tags = block.tags.map((spec): Tag => {
    searchFrom = Math.max(searchFrom, comment.value.indexOf(`@${spec.tag}`, searchFrom)) + 1;
    const text = spec.source.map(({ tokens }) => `${tokens.name}${tokens.postName}${tokens.description}`).join("\n");
    return {
      tag: spec.tag.toLowerCase(),
      type: spec.type,
      name: spec.name,
      optional: spec.optional,
      default: spec.default,
      description: unwrap(spec.description).replace(/^[-–—:]\s+/, ""),
      text: text.trimEnd(),
      offset: comment.start + 1 + searchFrom,
    };
  });
  return { description: block.description.trim(), tags };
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
  const texts = chosen.map((comment) => isDocComment(comment) ? parseDocComment(comment).description : comment.value);
  return unwrap(texts.join("\n")) || undefined;
}
