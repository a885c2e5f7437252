// The hub's work for a single session, inside that session's own `serve`.
import { LIMITS } from "../base/limits.ts";
import { printable } from "../base/text.ts";
import type { Home } from "../home/home.ts";
import { openService } from "../mcp/open_service.ts";
import { serveOverChannel } from "../mcp/stdio.ts";
import { Channel } from "../process/channel.ts";
import type { Pipe } from "../process/pipes.ts";
import { Backend } from "../session/backend.ts";
import { placeOfServe } from "../session/folder.ts";
import type { ServeFlags } from "./protocol.ts";

/** Resolves when the client has gone, and so has all that was started for it. */
export async function serveStandalone(
  home: Home,
  flags: ServeFlags,
  { pipe, launchedIn, isResumed }: { pipe: Pipe; launchedIn?: string; isResumed?: boolean },
): Promise<void> {
  const backend = Backend.of(home);
  const options = { ...flags, ...placeOfServe(flags, launchedIn) };
  const service = openService(backend, options, (warning) => console.error("warning: %s", printable(warning)));
  await serveOverChannel(service, new Channel(pipe, LIMITS.messageBytes, { onLine: () => {} }), { isResumed });
  await Promise.all([service.close(), backend.close()]);
}
