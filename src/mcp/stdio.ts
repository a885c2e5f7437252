import type { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Log } from "../home/log.ts";
import type { ToolService } from "./service.ts";
import { StdioTransport } from "./stdio_transport.ts";

/** Speaks MCP on standard input and output. Resolves when the client has gone. */
export function serveOverStdio(service: ToolService, log: Log): Promise<void> {
  const servers = new Set<McpServer>();
  const transport = new StdioTransport();
  serveStdio(() => {
    const server = service.createServer();
    servers.add(server);
    server.server.onclose = () => void servers.delete(server);
    return server;
  }, { transport, onerror: (error) => log(`[serve] ${error.message}`) });

  service.onListChanged(() => {
    for (const { server } of servers) server.sendToolListChanged().catch(() => {});
  });
  return transport.closed;
}
