// The opening of a connection to the hub. The hub greets, the other side asks, and the hub answers. After a session has
// been accepted, every line is MCP. Only one build's processes ever meet here, except to `status` and `stop`.

export interface Greeting {
  pid: number;
}

/** What `serve` was started with. */
export interface ServeFlags {
  agent?: string;
  allow?: string[];
  cwd?: string;
}

export interface SessionOpening {
  type: "session";
  flags: ServeFlags;
  launchedIn: string;
  variables: Record<string, string>;
  pid: number;
  /** See confinement.ts. */
  key?: string;
  /** Its last hub died, so it may have missed changes. */
  isResumed?: boolean;
}

export type Opening = SessionOpening | { type: "status" } | { type: "stop" };

export type Verdict = { isAccepted: true } | { isAccepted: false };

export interface HubStatus {
  pid: number;
  sessions: {
    pid: number;
    agent: string | null;
    folder: string;
    project: string | null;
    trusted: boolean;
    since: string;
  }[];
  /** `users` are the PIDs of the sessions' `serve`. */
  servers: { name: string; pid: number | null; pooled: boolean; project: string | null; users: number[] }[];
}
