import { tsPlugin } from "@sveltejs/acorn-typescript";
import { type Comment, Parser } from "acorn";
import { type Place, ProblemError } from "../../base/problem.ts";

/**
 * A syntax node, with the fields of every kind that this program reads. The parser has no types for TypeScript's own
 * nodes; `type` says which of these a node really has.
 */
export interface Node {
  type: string;
  start: number;
  end: number;
  name: string;
  operator: string;
  kind: string;
  computed?: boolean;
  optional?: boolean | "+" | "-";
  generator?: boolean;
  asserts?: boolean;
  importKind?: string;
  exportKind?: string;
  value: unknown;
  id?: Node;
  key: Node;
  left: Node;
  right: Node;
  local: Node;
  imported?: Node;
  exported?: Node;
  source?: Node;
  callee?: Node;
  object: Node;
  property: Node;
  init?: Node;
  initializer?: Node;
  argument: Node;
  expression: Node;
  declaration?: Node;
  literal: Node;
  qualifier?: Node;
  typeName: Node;
  exprName: Node;
  typeAnnotation?: Node;
  typeArguments?: Node;
  typeParameters?: Node;
  typeParameter: Node;
  returnType?: Node;
  elementType: Node;
  objectType: Node;
  indexType: Node;
  constraint?: Node;
  default?: Node;
  nameType?: Node;
  body: Node | Node[];
  arguments: Node[];
  attributes?: Node[];
  declarations: Node[];
  elements: Node[];
  elementTypes: Node[];
  expressions: Node[];
  extends?: Node[];
  members: Node[];
  /** Those of a function type. */
  parameters?: Node[];
  params: Node[];
  properties: Node[];
  quasis: { value: { cooked: string } }[];
  specifiers: Node[];
  types: Node[];
}

const LINE_BREAK = /\r\n?|[\n\u2028\u2029]/g;

const PARSERS = { plain: Parser, typed: Parser.extend(tsPlugin()), ambient: Parser.extend(tsPlugin({ dts: true })) };

/** One parsed file. */
export class Module {
  readonly statements: Node[];
  readonly comments: Comment[] = [];
  readonly isTypeScript: boolean;
  readonly #commentsByEnd = new Map<number, Comment>();
  #lineStarts?: number[];

  /** Throws a `ProblemError` for a syntax error. */
  constructor(readonly path: string, readonly text: string) {
    this.isTypeScript = /\.[cm]?ts$/.test(path);
    const parser = PARSERS[/\.d\.[cm]?ts$/.test(path) ? "ambient" : this.isTypeScript ? "typed" : "plain"];
    try {
      this.statements = parser.parse(text, {
        ecmaVersion: "latest",
        sourceType: "module",
        // The TypeScript plugin needs these.
        locations: this.isTypeScript,
        onComment: this.comments,
      }).body as unknown as Node[];
    } catch (error) {
      const { message, pos = 0 } = error as Error & { pos?: number };
      throw this.problemAt(
        pos,
        `Syntax error: ${message.replace(/\.? \(\d+:\d+\)$/, "")}.`,
        "Fix the code here and save.",
      );
    }
    for (const comment of this.comments) this.#commentsByEnd.set(comment.end, comment);
    // The plugin reports a comment again each time that it backtracks over it.
    this.comments = [...this.#commentsByEnd.values()].sort((a, b) => a.start - b.start);
  }

  /** Parses TypeScript that is written in one of this file's comments, at `offset`. */
  fragment(code: string, offset: number): Module {
    try {
      return new Module("fragment.ts", code);
    } catch {
      throw this.problemAt(
        offset,
        "The type in this tag cannot be read.",
        "Write it as TypeScript would, between { and }.",
      );
    }
  }

  placeOf(offset: number): Place {
    const starts = this.#lineStarts ??= [0, ...this.text.matchAll(LINE_BREAK).map((end) => end.index + end[0].length)];
    const line = countWhile(starts, (start) => start <= offset);
    return { file: this.path, line, column: offset - starts[line - 1] + 1 };
  }

  /** The first top-level statement that starts at or after an offset. */
  statementAfter(offset: number): Node | undefined {
    return this.statements[countWhile(this.statements, ({ start }) => start < offset)];
  }

  problemAt(offset: number, message: string, hint: string): ProblemError {
    return new ProblemError({ ...this.placeOf(offset), message, hint });
  }

  textOf({ start, end }: Node): string {
    return this.text.slice(start, end);
  }

  /** The comments between a node and the code before it, nearest last. */
  commentsBefore({ start }: Node): Comment[] {
    const found: Comment[] = [];
    for (let offset = start; offset > 0;) {
      const comment = this.#commentsByEnd.get(offset);
      if (comment) offset = (found.unshift(comment), comment.start);
      else if (this.text[--offset].trim() !== "") break;
    }
    return found;
  }

  /** A comment that follows a node on its last line. */
  commentAfter({ end }: Node): Comment | undefined {
    const start = end + /^[,; \t]*/.exec(this.text.slice(end, end + 200))![0].length;
    return this.text[start] === "/" ? this.comments.find((comment) => comment.start === start) : undefined;
  }

  startsLine(offset: number): boolean {
    return this.text.slice(this.text.lastIndexOf("\n", offset) + 1, offset).trim() === "";
  }
}

/** How many items pass a test, in a list where those come first. */
function countWhile<T>(items: T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A node and all the nodes within it. `enters` may keep the walk out of some. */
export function walk(root: Node, enters: (node: Node) => boolean = () => true): Node[] {
  const nodes = [root];
  for (const node of nodes) {
    if (!enters(node)) continue;
    for (const child of Object.values(node).flat()) if (typeof child?.type === "string") nodes.push(child);
  }
  return nodes;
}

/** What an identifier or a string says, where either may be written. */
export function nameOf(node: Node): string {
  return node.type === "Literal" ? String(node.value) : node.name;
}

/** The declaration in a top-level statement, exported or not. */
export function declarationIn(statement: Node): Node {
  return statement.declaration ?? statement;
}

/** An expression without its `as` and `satisfies`. */
export function bare(expression: Node): Node {
  return /^TS(As|Satisfies|NonNull)Expression$/.test(expression.type) ? bare(expression.expression) : expression;
}
