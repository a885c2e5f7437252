// A tool file that is a whole MCP server runs in a process of its own, which speaks MCP on its standard streams.
import type { ImportCheck } from "./protocol.ts";

/** Holds a `ServerJob`, as JSON. The process removes it before the file can see it. */
export const JOB_VARIABLE = "MCP_DISCOVERY_SERVER_JOB";

/** The notification with which such a process says, as a `Problem`, why its file cannot serve. It then exits. */
export const LOAD_PROBLEM = "notifications/mcp-discovery/load_problem";

export interface ServerJob {
  path: string;
  /** Entered only once the process has started, so that the folder has no say in how it does. */
  cwd: string;
  /** As in the file's description. */
  launch: unknown;
  review?: ImportCheck;
}
