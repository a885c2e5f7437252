import process from "node:process";
import { type McpServer, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { formatBytes, LIMITS } from "../base/limits.ts";
import type { Log } from "../home/log.ts";
import { boundedLines } from "./bounded_lines.ts";
import type { ToolService } from "./service.ts";

/** Speaks MCP on standard input and output. Resolves when the client has gone. */
export function serveOverStdio(service: ToolService, log: Log): Promise<void> {
  const servers = new Set<McpServer>();
  const lines = boundedLines((id) => {
    const message = `The message is over the limit of ${formatBytes(LIMITS.messageBytes)}. Pass a file's path instead.`;
    const error = { code: ProtocolErrorCode.InvalidRequest, message };
    transport.send({ jsonrpc: "2.0", id: id as string | number | undefined, error }).catch(() => {});
  });
  // Each answer that waits for a slow client is a listener.
  const transport = new StdioServerTransport(process.stdin.pipe(lines), process.stdout.setMaxListeners(0));
  serveStdio(() => {
    const server = service.createServer();
    servers.add(server);
    server.server.onclose = () => void servers.delete(server);
    return server;
  }, { transport, onerror: (error) => log(`[serve] ${error.message}`) });

  service.onListChanged(() => {
    for (const { server } of servers) server.sendToolListChanged().catch(() => {});
  });
  return new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    process.stdout.once("error", () => resolve());
  });
}
