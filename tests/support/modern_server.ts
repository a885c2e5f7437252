// A server that speaks only MCP 2026-07-28. Run as a program, it does so on its standard streams.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

export function modernServer(names = ["era"]) {
  const server = new McpServer({ name: "modern", version: "1" });
  for (const name of names) server.registerTool(name, {}, () => ({ content: [{ type: "text", text: "modern" }] }));
  return server;
}

if (import.meta.main) serveStdio(() => modernServer(), { legacy: "reject" });
