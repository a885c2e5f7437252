import type { Node } from "../syntax.ts";
import type { Tag } from "../../comments/tags.ts";
import type { Scope } from "./scope.ts";

/** Parses a tag's `{type}`. JSDoc's own spellings are first rewritten as TypeScript's. */
export function parseJsDocType({ type, offset }: Tag, scope: Scope): { node: Node; scope: Scope } {
  const spelled = type.trim()
    .replace(/^!|=$/g, "")
    .replace(/^\.\.\.(.+)$/s, "($1)[]")
    .replace(/^[Ff]unction(\(.*)?$/s, "() => void")
    .replace(/^(array|Array)$/, "unknown[]")
    .replace(/^\?(.+)$/s, "($1) | null")
    .replaceAll(".<", "<")
    .replace(/(^|[<,]\s*)[*?](?=\s*($|[>,]))/g, "$1unknown");
  const fragment = scope.module.fragment(`type T = ${spelled}`, offset);
  return { node: fragment.statements[0].typeAnnotation!, scope: { ...scope, tag: { fragment, offset } } };
}
