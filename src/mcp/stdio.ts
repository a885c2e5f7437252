import process from "node:process";
import type { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Log } from "../home/log.ts";
import type { ToolService } from "./service.ts";

/** Speaks MCP on standard input and output. Resolves when the client has gone. */
export function serveOverStdio(service: ToolService, log: Log): Promise<void> {
  const servers = new Set<McpServer>();
  serveStdio(() => {
    const server = service.createServer();
    servers.add(server);
    server.server.onclose = () => void servers.delete(server);
    return server;
  }, { onerror: (error) => log(`[serve] ${error.message}`) });

  service.onListChanged(() => {
    for (const { server } of servers) server.sendToolListChanged().catch(() => {});
  });
  return new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    process.stdout.once("error", () => resolve());
  });
}
