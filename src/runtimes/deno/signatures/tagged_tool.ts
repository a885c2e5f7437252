// A function with @mcpTool in its comment.
import type { Comment } from "acorn";
import type { JsonObject } from "../../../base/json.ts";
import { didYouMean } from "../../../base/nearest.ts";
import type { Problem } from "../../../base/problem.ts";
import { snakeCase } from "../../../base/text.ts";
import type { ToolDefinition } from "../../runtime.ts";
import type { Binding } from "../binding.ts";
import type { ModuleGraph } from "../module_graph.ts";
import { bare, declarationIn, type Module, type Node } from "../syntax.ts";
import { exportsOf } from "./declarations.ts";
import { type DocComment, isDocComment, parseDocComment, unwrap } from "./doc_comment.ts";
import { DATE } from "./shapes.ts";
import { Signature } from "./signature.ts";

const FLAGS = ["readOnly", "destructive", "idempotent"];
const FUNCTIONS = ["FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression", "TSDeclareFunction"];

export function taggedComments(module: Module): Comment[] {
  return module.comments.filter((comment) =>
    isDocComment(comment)
      ? /@mcptool/i.test(comment.value) && parseDocComment(comment).tags.some(({ tag }) => tag === "mcptool")
      // Commented-out code has the tag after a star or further in.
      : /^\s*@mcptool\b/i.test(comment.value) && module.statements.some((node) => isAbove(comment, node, module))
  );
}

/** Beside a file's other tools, one tagged as in Python, `@mcp_tool`, would be missing without a word. */
export function findMisspeltTags(module: Module): Problem[] {
  return module.comments.filter(isDocComment).flatMap(({ value, start }) => {
    const tags = [...value.matchAll(/(?<=^\*|\s)@([\w-]+)(?=\s|$)/g)];
    if (tags.some(([, tag]) => tag.toLowerCase() === "mcptool")) return [];
    return tags.filter(([, tag]) => didYouMean(tag, ["mcpTool"])).map(({ 0: tag, index }) =>
      module.problemAt(start + "/*".length + index, `${tag} is not a tag.`, "Write @mcpTool.").problem
    );
  });
}

function isAbove(comment: Comment, statement: Node, module: Module): boolean {
  return statement.start >= comment.end && module.commentsBefore(statement).includes(comment);
}

/** `fileId` is the id of a default export that has no name. */
export function defineTaggedTool(comment: Comment, graph: ModuleGraph, fileId: string): ToolDefinition {
  const module = graph.entry!;
  if (!isDocComment(comment)) {
    throw module.problemAt(comment.start, "@mcpTool is in an ordinary comment.", "Write the comment as /** ... */.");
  }
  const { fn, name, exportName, start } = functionBelow(comment, module);
  const doc = parseDocComment(comment);
  const signature = new Signature(fn, doc.tags, graph);
  const { schema: input, parameters } = signature.input();
  const hasDates = JSON.stringify(input).includes(`"format":"${DATE.format}"`);
  const binding: Binding = { export: exportName, parameters, ...hasDates && { dates: input } };
  const id = name === undefined ? fileId : snakeCase(name);
  const options = { id, ...optionsIn(doc, module), input, output: signature.output() };
  return { line: module.placeOf(start).line, options, binding };
}

function functionBelow(
  comment: Comment,
  module: Module,
): { fn: Node; name?: string; exportName: string; start: number } {
  const statement = module.statementAfter(comment.end);
  const declaration = statement && isAbove(comment, statement, module) ? declarationIn(statement) : undefined;
  const named = declaration?.declarations?.[0] ?? declaration;
  const fn = named && bare(named.init ?? named);
  if (!statement || !fn || !FUNCTIONS.includes(fn.type) || fn.generator) {
    const hint = "Put the comment right above a plain or async function at the top level of the file.";
    throw module.problemAt(comment.start, "This @mcpTool comment is not on a function that can be a tool.", hint);
  }
  const { start, type } = statement;
  const name = named.id?.name;
  if (type === "ExportDefaultDeclaration") return { fn, name, exportName: "default", start };
  const [exportName] = type === "ExportNamedDeclaration"
    ? [name]
    : exportsOf(module).entries().find(([, { local, from }]) => local === name && from === undefined) ?? [];
  if (exportName === undefined) throw module.problemAt(start, `${name} is not exported.`, "Write `export` before it.");
  return { fn, name, exportName, start };
}

function optionsIn({ description, tags }: DocComment, module: Module): JsonObject {
  const options: JsonObject = {};
  const paragraphs = [description];
  for (const { tag, text, offset } of tags) {
    const [firstLine, ...laterLines] = text.split("\n").map((line) => line.trim());
    const flag = FLAGS.find((name) => name.toLowerCase() === tag);
    if (tag === "mcptool") {
      if (/\s/.test(firstLine)) {
        const hint = "Only an id may follow the tag. Put the description before it.";
        throw module.problemAt(offset, `"${firstLine}" is not a valid id.`, hint);
      }
      if (firstLine) options.id = firstLine;
    } else if (tag === "title") options.name = firstLine;
    else if (tag === "timeout") {
      options.timeout = Number(firstLine.replace(/\s*s(ec(ond)?s?)?$/, "") || NaN);
      if (!Number.isFinite(options.timeout)) {
        throw module.problemAt(offset, `"${firstLine}" is not a number of seconds.`, "Write it as in @timeout 120.");
      }
    } else if (flag) options[flag] = firstLine.toLowerCase() !== "false";
    else {
      if (tag === "description") paragraphs.push(unwrap(text));
      const suggestion = didYouMean(tag, [...FLAGS, "timeout"]);
      if (suggestion) throw module.problemAt(offset, `@${tag} is not a tag.${suggestion}`, "Correct or remove it.");
      continue;
    }
    // These tags end with their line, and some people put them first.
    paragraphs.push(laterLines.join("\n").trim());
  }
  return { ...options, description: paragraphs.filter(Boolean).join("\n\n") };
}
