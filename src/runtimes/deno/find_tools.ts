// Finds a file's tools in both forms: functions tagged @mcpTool, and exports made by mcpTool().
import { basename, extname } from "node:path";
import type { JsonObject } from "../../base/json.ts";
import { messageOf, type Problem, ProblemError } from "../../base/problem.ts";
import { snakeCase } from "../../base/text.ts";
import type { Description, ToolDefinition } from "../runtime.ts";
import type { Binding } from "./binding.ts";
import type { ModuleGraph } from "./module_graph.ts";
import { exportsOf } from "./signatures/declarations.ts";
import { defineTaggedTool, findMisspeltTags, taggedComments } from "./signatures/tagged_tool.ts";
import { bare, declarationIn, type Module, type Node } from "./syntax.ts";

const TOOL_OPTIONS = Symbol.for("mcp_sdk.tool");

export function findTools(
  path: string,
  graph: ModuleGraph,
  exports: Record<string, unknown>,
): Omit<Description, "files"> {
  const entry = graph.entry!;
  const fileId = basename(path, extname(path)).replace(/^tool_/, "");
  const tools: ToolDefinition[] = [];
  const problems = graph.modules.filter((module) => module !== entry && !basename(module.path).startsWith("tool_"))
    .flatMap((helper) => findMisplacedTools(helper, { isImported: true }));
  const collect = (define: () => ToolDefinition): void => {
    try {
      tools.push(define());
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      problems.push(error.problem);
    }
  };

  for (const comment of taggedComments(entry)) collect(() => defineTaggedTool(comment, graph, fileId));
  const seen = new Set<unknown>();
  for (const [name, value] of Object.entries(exports).reverse()) {
    if (typeof value !== "function" || !(TOOL_OPTIONS in value) || seen.has(value)) continue;
    seen.add(value);
    collect(() => defineSchemaTool(entry, name, value[TOOL_OPTIONS] as JsonObject, fileId));
  }
  problems.push(...findMisspeltTags(entry), ...findUnexportedTools(entry));

  if (tools.length + problems.length === 0) {
    const hint = "Export a function with @mcpTool in its /** comment */, or export a const made by mcpTool(). " +
      "If it is a helper, drop tool_ from its name.";
    problems.push({ file: path, line: 1, message: "This file defines no tool.", hint });
  }
  // A file is empty for an instant whenever an editor saves it in place. Its tools must not flicker.
  return { tools, problems, broken: entry.text.trim() === "" };
}

function defineSchemaTool(entry: Module, name: string, declared: JsonObject, fileId: string): ToolDefinition {
  const start = exportsOf(entry).get(name)?.start ?? 0;
  const binding: Binding = { export: name, parameters: ["all", "context"] };
  try {
    const options = JSON.parse(JSON.stringify(declared, refuseForeignSchema));
    options.id ??= name === "default" ? fileId : snakeCase(name);
    return { line: entry.placeOf(start).line, options, binding };
  } catch (error) {
    if (error instanceof ForeignSchema) {
      const hint =
        `Convert it to JSON Schema, as z.toJSONSchema(schema, { io: "input" }) does, or use Type from mcp_sdk.`;
      throw entry.problemAt(start, `${name} has a ${error.message} schema, which is not JSON Schema.`, hint);
    }
    throw entry.problemAt(start, `The options of ${name} are not JSON: ${messageOf(error)}.`, "Use plain values.");
  }
}

/** Its message is the library's name. */
class ForeignSchema extends Error {}

/** A zod or valibot object has `type: "object"`, so it would pass for a JSON Schema that checks nothing. */
function refuseForeignSchema(_key: string, value: unknown): unknown {
  const { vendor } = Object(Object(value)["~standard"]);
  // What z.toJSONSchema returns has the mark too, but is a plain object that hides it.
  const isConverted = (): boolean =>
    Object.getPrototypeOf(value) === Object.prototype && !Object.keys(value!).includes("~standard");
  if (vendor && !isConverted()) throw new ForeignSchema(vendor);
  return value;
}

/** A tool made by mcpTool() that nothing exports or uses. */
function findUnexportedTools(entry: Module): Problem[] {
  return entry.statements.flatMap(({ declarations }) => declarations ?? [])
    .filter(({ id, init }) => init && bare(init).callee?.name === "mcpTool" && id?.name)
    .filter(({ id }) => entry.text.indexOf(id!.name!, id!.end) < 0)
    .map(({ id, start }) =>
      entry.problemAt(start, `${id!.name} is not exported.`, "Write `export` before it.").problem
    );
}

/** Tools in a file that is not a tool file. One that a tool file imports may make tools for it to export. */
export function findMisplacedTools(helper: Module, { isImported = false } = {}): Problem[] {
  const makesTool = (statement: Node): boolean => {
    const declaration = declarationIn(statement);
    const values = declaration.declarations?.map(({ init }) => init) ?? [declaration];
    return statement.declaration !== undefined &&
      values.some((value) => value && bare(value).callee?.name === "mcpTool");
  };
  const first = taggedComments(helper)[0] ?? (isImported ? undefined : helper.statements.find(makesTool));
  if (!first) return [];
  const message = "This file defines a tool, but only files whose names start with tool_ are loaded.";
  const hint = `Rename it to tool_${basename(helper.path).replace(/^tools?[-_]/i, "")}.`;
  return [helper.problemAt(first.start, message, hint).problem];
}
