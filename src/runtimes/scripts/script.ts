// A script's text: its #! line and its comments.
import { extname } from "node:path";
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { ProblemError } from "../../base/problem.ts";
import { type DocComment, parseTags } from "../comments/tags.ts";

/** Lines that are next to one another, and all start with #. */
const COMMENT = /^(?:[ \t]*#(?!!).*(?:\n|$))+/gm;
const TAG = /(?<![\w`"'])@mcp_?tool\b/i;
const FOR_OTHER_PROGRAMS = /^\s*(shellcheck |SPDX-|-\*-|vim?:|frozen_string_literal:|[-=#*]{3,}\s*$)/;

export class Script {
  constructor(readonly path: string, private readonly text: string) {}

  readonly problemAt = (offset: number, message: string, hint: string): ProblemError =>
    new ProblemError({ file: this.path, line: this.lineOf(offset), message, hint });

  lineOf(offset: number): number {
    return this.text.slice(0, offset).split("\n").length;
  }

  /** The comment that makes it a tool, if there is one. A licence may come before that, and code may not. */
  toolComment(): DocComment | undefined {
    let isFirst = true;
    for (const { 0: comment, index } of this.text.matchAll(COMMENT)) {
      const offset = index + comment.search(TAG);
      if (offset < index) {
        isFirst = false;
        continue;
      }
      if (!isFirst && /^[ \t]*[^\s#]/m.test(this.text.slice(0, index))) {
        throw this.problemAt(offset, "@mcpTool is not in the script's first comment.", "Move its comment to the top.");
      }
      if (comment.length > LIMITS.scriptCommentBytes) {
        throw this.problemAt(index, `This comment is over ${formatBytes(LIMITS.scriptCommentBytes)}.`, "Shorten it.");
      }
      const lines = comment.split("\n").map((line) => line.replace(/^[ \t]*#+ ?/, ""));
      const doc = parseTags(lines.filter((line) => !FOR_OTHER_PROGRAMS.test(line)).join("\n"), comment, index);
      if (doc.tags.some(({ tag }) => tag === "mcptool")) return doc;
      throw this.problemAt(offset, "This is not the tag that makes a tool.", "Write @mcpTool on a line of its own.");
    }
    return undefined;
  }

  /** The program that runs it, and its options. The line is read here, so the file need not be executable. */
  interpreter(): string[] {
    const line = /^#!(.*)/.exec(this.text)?.[1].trim();
    if (line?.startsWith("/")) return line.split(/\s+/);
    if (line) return ["/usr/bin/env", ...line.split(/\s+/)];
    const misplaced = /^[ \t]*#!/m.exec(this.text);
    if (!misplaced && extname(this.path) === ".sh") return ["/bin/sh"];
    const hint = "Start the file with a line such as #!/bin/sh or #!/usr/bin/env bash.";
    throw this.problemAt(misplaced?.index ?? 0, "The first line does not say which program runs this script.", hint);
  }

  /** Where it reads `$1` in place of one of these arguments, if it seems to. That would be empty, with no error. */
  positionalUse(names: string[]): number | undefined {
    const code = this.text.replace(COMMENT, (comment) => comment.replace(/./g, " "));
    if (names.length === 0 || /\bset\b.* -- /.test(code)) return undefined;
    const name = `(${names.join("|")})`;
    // A function has a $1 of its own, as has awk, so indented lines and what follows `()` or a single quote are skipped.
    const overwritten = new RegExp(`^${name}="?\\$\\{?[1-9]`, "m");
    const use = new RegExp(`\\b${name}\\b`).test(code) ? overwritten : /^(?!\s|function )((?!\(\))[^'\n])*\$\{?1/m;
    return use.exec(code)?.index;
  }

  /** Running it would give it all of the user's rights, which is not what its author asked for. */
  refusePermissions(): void {
    const offset = this.text.search(/^[ \t]*#+[ \t]*@permissions?\b/im);
    if (offset < 0) return;
    throw this.problemAt(
      offset,
      "A script cannot be confined.",
      "Remove @permissions, or write the tool in TypeScript.",
    );
  }
}
