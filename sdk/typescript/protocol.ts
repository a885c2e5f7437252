// What an agent SDK and `mcp-discovery __sdk` say to each other, one JSON text to a line. The two are released apart,
// so this only ever grows, and each side ignores what it does not know.

export const PROTOCOL_VERSION = 1;

export interface Opening {
  type: "open";
  version: number;
  home: string;
  cwd: string;
  allow: string[];
  agent?: string;
  /** It reads `projectTools`. Without that it would show the user's tool and call the project's, so it gets no project. */
  followsProject?: boolean;
}

export type SdkRequest =
  | Opening
  | { type: "call"; call: number; id: string; arguments: unknown }
  | { type: "cancel"; call: number }
  | { type: "close" };

/** Which of the list's tools this agent may use. */
export interface Rules {
  /** The globs by which config.json limits it. */
  allowed: string[];
  disabled: string[];
  /** The ids that it can call now, which leave out the servers that it has itself. An older program sends none. */
  callable?: string[];
  /** The tools of its folder's project, which replace the list's of the same ids: a `ToolsList`, in base64. */
  projectTools?: string;
}

export type SdkReply =
  /** Read the list again. The first of these answers the opening. */
  | { type: "changed" } & Rules
  | { type: "refused"; error: string }
  /** With none of the three, the tool returned nothing. */
  | { type: "result"; call: number; value?: unknown; content?: Record<string, unknown>[]; error?: string };
