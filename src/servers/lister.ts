// A lister is a short-lived process that starts a server once and records what it offers. The server's secrets and the
// MCP client live there, and never in the daemon.
import { homedir } from "node:os";
import { ROLES } from "../base/roles.ts";
import type { Environment } from "../home/environment.ts";
import type { Home } from "../home/home.ts";
import { openLog } from "../home/log.ts";
import { type Child, startChild } from "../process/child.ts";
import { ownProcess } from "../process/own_process.ts";
import type { ServerReference } from "./shared_server.ts";

export interface ListerJob {
  home: string;
  reference: ServerReference;
  cwd: string;
  /** What every tool gets. */
  environment: Environment;
  /** All that the definition may refer to. */
  variables: Environment;
  /** Ask even if a sound listing is there. */
  isForced?: boolean;
}

export type Lister = Pick<Child<ListerJob, never>, "ended" | "kill">;

/** Killing a lister still closes its server properly. */
export function startLister(
  home: Home,
  job: Pick<ListerJob, "reference" | "environment" | "variables" | "isForced">,
): Lister {
  const log = openLog(home);
  const child = startChild<ListerJob, never>(
    ownProcess(ROLES.lister, home),
    (text) => log(`[${job.reference.name}] ${text}`),
  );
  child.send({ ...job, home: home.root, cwd: homedir() });
  return child;
}
