import type { Home } from "../home/home.ts";
import type { ServeFlags } from "../hub/protocol.ts";
import { serveOverHttp } from "../mcp/http/server.ts";
import { BearerToken } from "../mcp/http/token.ts";
import { openService } from "../mcp/open_service.ts";
import { Backend } from "../session/backend.ts";
import { placeOf } from "../session/folder.ts";
import { print, printError } from "./output.ts";
import { untilStopped } from "./signals.ts";

/** Says where to connect, and serves until a signal. The token is never printed: output tends to end up in logs. */
export async function serveUntilStopped(home: Home, flags: ServeFlags, port: number): Promise<void> {
  const backend = Backend.of(home);
  // Its clients share one session, so no one client's roots may move it.
  const options = { ...flags, ...placeOf(flags.cwd), followsRoots: false };
  const service = openService(backend, options, (warning) => printError(`warning: ${warning}`));
  const token = new BearerToken(home);
  const server = serveOverHttp(service, { port, token, log: service.session.toolbox.log });
  const stopped = untilStopped();
  print(`Listening on ${server.url}\nThe bearer token is in ${token.path}`);
  await stopped;
  await server.close();
  await Promise.all([service.close(), backend.close()]);
}
