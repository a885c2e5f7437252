// Tells from its syntax whether a file is a whole server of FastMCP or of the official SDK, and how it means to be served.
import type { Problem } from "../../../base/problem.ts";
import { type ModuleGraph, SDK } from "../module_graph.ts";
import { taggedComments } from "../signatures/tagged_tool.ts";
import { bare, declarationIn, type Module, type Node, walk } from "../syntax.ts";

/** The official SDK has the package `sdk` in version 1, and `server` in version 2. */
const SERVER_SIDE =
  /^((?:npm:\/?)?(?:@modelcontextprotocol\/sdk(?:@[^/]+)?\/server|(?:@modelcontextprotocol\/server|fastmcp)(?:@[^/]+)?))(?:\/|$)/;
const SERVER_CLASS = /^(McpServer|Server|FastMCP)$/;
const HTTP_TRANSPORT = /StreamableHTTPServerTransport|SSEServerTransport|createMcpHandler/;

export interface ServerPlan {
  /** The file that imports it, and how that file would name the modules with its server and its stdio transport. */
  framework: { importer: string; specifiers: string[] };
  hasStdio: boolean;
  hasHttp: boolean;
  /** The last top-level function that makes a server out of nothing, as a file does that makes one for each request. */
  factory?: { file: string; name: string };
}

/** Undefined for a file with tools of our own forms, whatever else it has. */
export function serverPlanOf({ entry, modules, packages }: ModuleGraph): ServerPlan | undefined {
  const imports = packages.filter(({ specifier }) => SERVER_SIDE.test(specifier));
  const fastMcp = imports.find(({ name }) => name === "fastmcp");
  const used = fastMcp ?? imports[0];
  if (!used || taggedComments(entry!).length > 0) return undefined;
  const importsOurs = ({ statements }: Module): boolean => statements.some(({ source }) => source?.value === SDK);
  if (modules.some((module) => importsOurs(module) && /\bmcpTool\b/.test(module.text))) return undefined;
  if (!modules.some((module) => module.statements.some((node) => makesServer(node, module)))) return undefined;

  const base = SERVER_SIDE.exec(used.specifier)![1];
  const official = base.includes("/sdk") ? [`${base}/index.js`, `${base}/stdio.js`] : [base, `${base}/stdio`];
  return {
    framework: { importer: used.place.file, specifiers: fastMcp ? [base] : official },
    hasStdio: !!fastMcp || imports.some(({ specifier }) => specifier.includes("/stdio")),
    hasHttp: modules.some(({ text }) => HTTP_TRANSPORT.test(text)),
    factory: modules.map(factoryIn).find(Boolean),
  };
}

function makesServer(root: Node, module: Module): boolean {
  const imported = module.statements.filter(({ source }) => SERVER_SIDE.test(String(source?.value)))
    .flatMap(({ specifiers }) => specifiers ?? []);
  const isClass = ({ name, property }: Node): boolean =>
    property
      ? imported.length > 0 && SERVER_CLASS.test(property.name ?? "")
      : imported.some((one) => one.local?.name === name && SERVER_CLASS.test(one.imported?.name ?? ""));
  return walk(root).some((node) => node.type === "NewExpression" && isClass(node.callee!));
}

function factoryIn(module: Module): ServerPlan["factory"] {
  const functions = module.statements.map(declarationIn).flatMap((declaration) =>
    declaration.declarations?.map(({ id, init }) => ({ id, value: init && bare(init) })) ??
      [{ id: declaration.id, value: declaration }]
  );
  const isOptional = ({ type, optional }: Node): boolean => type === "AssignmentPattern" || optional === true;
  const name = functions.findLast(({ id, value }) =>
    id?.name && value && /Function/.test(value.type) && value.params!.every(isOptional) && makesServer(value, module)
  )?.id?.name;
  return name ? { file: module.path, name } : undefined;
}

/** A server owns its process's standard streams, which a confined file's Worker does not have. */
export function unconfinableServer(file: string): Problem {
  const message = "This file is a whole MCP server, which cannot be confined, so it was not loaded.";
  const hint = "Write its tools with mcpTool(), or take its permissions away to run it with all of your rights.";
  return { file, line: 1, code: "unconfinable", message, hint };
}
