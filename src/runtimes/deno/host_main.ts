// The host role: a process that runs the tools of one file.
import type { HostReply, HostRequest } from "../protocol.ts";
import type { DenoLaunch } from "./launch.ts";
import { connectToParent, onStrayError } from "./parent_channel.ts";
import { ToolModule } from "./tool_module.ts";

/** "ready" comes before any of the user's code has run. */
export type DenoHostReply = HostReply | { type: "ready" };

export async function main([key = "{}"]: string[]): Promise<void> {
  const revealing = (JSON.parse(key) as DenoLaunch).revealsVariables && await import("./libraries/addresses.ts");
  revealing?.revealVariables();
  const send = connectToParent<HostRequest, DenoHostReply>(async (request) => {
    // Only now, so that the folder had no say in how Deno started.
    if (request.type === "load") Deno.chdir(request.cwd);
    if (request.type === "load" && request.review) (await import("./review.ts")).checkImports(request.review);
    module.receive(request);
  });
  const module = new ToolModule(send, revealing?.importLocal);
  onStrayError((error) => module.reportStrayError(error));
  send({ type: "ready" });
}
