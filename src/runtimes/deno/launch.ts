import { join } from "node:path";
import { LIMITS } from "../../base/limits.ts";
import { fullDenoCommand, neutralFolder, selfCommand } from "../../base/program.ts";
import type { Environment } from "../../home/environment.ts";
import type { Home } from "../../home/home.ts";
import type { Launch } from "../process_tree.ts";

/** What a file needs of the process that loads it. */
export interface DenoLaunch {
  /**
   * Set when it has imports to download, which takes a full Deno. Deno finds packages either in a `node_modules`
   * ("folder") or in its own cache ("cache"), never in both.
   */
  downloads?: "cache" | "folder";
}

export function loadSeconds({ downloads }: DenoLaunch): number {
  return downloads ? LIMITS.downloadSeconds : LIMITS.loadSeconds;
}

/** Variables that are for Deno itself. The process removes them before any tool can see them. */
export const OWN_VARIABLES = ["DENO_DIR", "DENO_DISABLE_NODE_SHIM", "DENO_NO_UPDATE_CHECK", "NO_COLOR"] as const;

/** How to start an indexer or a host. Undefined if that takes a full Deno and there is none. */
export function denoProcess(
  role: string,
  launch: DenoLaunch,
  { home, environment, inspectPort }: { home: Home; environment: Environment; inspectPort?: number },
): Launch | undefined {
  const flags = [
    ...launch.downloads === "cache" ? ["--node-modules-dir=none"] : [],
    ...inspectPort === undefined ? [] : [`--inspect-wait=127.0.0.1:${inspectPort}`],
  ];
  const args = [role, JSON.stringify(launch)];
  const commandLine = launch.downloads || inspectPort !== undefined
    ? fullDenoCommand(flags, args, { searchPath: environment.PATH, cacheFolder: home.cache })
    : selfCommand(args);
  const own: Record<typeof OWN_VARIABLES[number], string> = {
    DENO_DIR: join(home.cache, "deno"),
    // Where there is no Node, a full Deno would put itself on the tool's PATH as one. A compiled binary never does.
    DENO_DISABLE_NODE_SHIM: "1",
    DENO_NO_UPDATE_CHECK: "1",
    NO_COLOR: "1",
  };
  return commandLine && { ...commandLine, cwd: neutralFolder(), env: { ...environment, ...own } };
}
