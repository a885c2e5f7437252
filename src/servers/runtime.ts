import { attempt } from "../base/files.ts";
import type { Child } from "../process/child.ts";
import { ChildHost } from "../runtimes/child_host.ts";
import type { HostReply, HostRequest } from "../runtimes/protocol.ts";
import type { Host, Runtime, RuntimeContext } from "../runtimes/runtime.ts";
import { type KeeperReply, startKeeper } from "./keeper.ts";
import { offeredTools, serverOf } from "./shared_server.ts";

/** The keeper holds a server to its own limit for starting. This only bounds a keeper that is itself stuck. */
const LOAD_SECONDS = 3600;

class ServerHost extends ChildHost {
  readonly holdsState = true;
}

/** The MCP servers that agents share. Their tools are learned by keepers, which record them for the daemon. */
export function createRuntime({ home }: RuntimeContext): Runtime {
  return {
    describe: (id) => Promise.reject(new Error(`${id} is a server. Run \`mcp-discovery share\` to see how it fares.`)),

    startHost(source, options): Host {
      const { reference } = serverOf(source);
      const { cwd, environment, onTools } = options;
      const { process, ended, dismiss } = startKeeper(home, { task: "serve", reference, cwd, environment });
      const child: Child<HostRequest, HostReply> = {
        send: (request) => attempt(() => process.send(request, () => {})),
        onReply: (listener) =>
          process.on("message", (reply: KeeperReply) => {
            if (reply.type !== "tools") listener(reply);
            else onTools?.(reply.tools && offeredTools(reference, reply.tools));
          }),
        ended,
        kill: dismiss,
      };
      return new ServerHost(child, source, { cwd, environment }, LOAD_SECONDS);
    },

    close(): void {},
  };
}
