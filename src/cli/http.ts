import type { Home } from "../home/home.ts";
import type { Log } from "../home/log.ts";
import { serveOverHttp } from "../mcp/http/server.ts";
import { BearerToken } from "../mcp/http/token.ts";
import type { ToolService } from "../mcp/service.ts";
import { print } from "./output.ts";

const STOP_SIGNALS: Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM"];

/** Says where to connect, and serves until a signal. The token is never printed: output tends to end up in logs. */
export async function serveUntilStopped(
  service: ToolService,
  { home, port, log }: { home: Home; port: number; log: Log },
): Promise<void> {
  const token = new BearerToken(home);
  const server = serveOverHttp(service, { port, token, log });
  const stopped = new Promise<void>((resolve) => STOP_SIGNALS.forEach((name) => Deno.addSignalListener(name, resolve)));
  print(`Listening on ${server.url}\nThe bearer token is in ${token.path}`);
  await stopped;
  await server.close();
}
