// A keeper is a process of ours that runs one shared server. The MCP client and the owner's secrets live there, and not
// in `serve` or the daemon. It outlives a `serve` that is killed by just long enough to end the server properly.
import { type ChildProcess, spawn } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { attempt } from "../base/files.ts";
import { neutralFolder, selfCommand } from "../base/program.ts";
import { ROLES } from "../base/roles.ts";
import type { Tool } from "../catalog/types.ts";
import type { Environment } from "../home/environment.ts";
import type { Home } from "../home/home.ts";
import type { Ending } from "../process/ending.ts";
import type { HostReply } from "../runtimes/protocol.ts";
import type { ServerReference } from "./shared_server.ts";

/** A keeper's first message. If it is to `serve`, those of protocol.ts follow. */
export interface Assignment {
  type: "assignment";
  /** To `learn` is to start the server, record its tools and end it. */
  task: "serve" | "learn";
  home: string;
  reference: ServerReference;
  cwd: string;
  environment: Environment;
  caller: Environment;
}

export type KeeperReply = HostReply | { type: "tools"; tools?: Tool[] };

export interface Keeper {
  process: ChildProcess;
  /** Resolves to how it ended. */
  ended: Promise<Ending>;
  /** Has it end the server, and then itself. */
  dismiss(): void;
}

export function startKeeper(home: Home, job: Omit<Assignment, "type" | "home" | "caller">): Keeper {
  const { command, args } = selfCommand([ROLES.keeper]);
  const process = spawn(command, args, {
    cwd: neutralFolder(),
    env: {
      ...job.environment,
      DENO_DIR: join(home.cache, "deno"),
      DENO_DISABLE_NODE_SHIM: "1",
      DENO_NO_UPDATE_CHECK: "1",
    },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    // A Ctrl-C meant for the agent must not cut it short.
    detached: true,
    windowsHide: true,
  });
  const ended = new Promise<Ending>((resolve) => {
    process.on("error", (error) => process.pid === undefined && resolve({ code: "not-started", cause: error.message }));
    process.on(
      "exit",
      (code, signal) => resolve(signal ? { code: "signalled", signal } : { code: "exited", status: code! }),
    );
  });
  const assignment: Assignment = { ...job, type: "assignment", home: home.root, caller: Deno.env.toObject() };
  attempt(() => process.send(assignment, () => {}));
  const dismiss = (): unknown => attempt(() => process.connected && process.disconnect());
  // Deno leaves the channel open if the keeper died with a message unread. Its own last messages get time to arrive.
  ended.then(() => Deno.unrefTimer(Number(setTimeout(dismiss, 1000))));
  return { process, ended, dismiss };
}

/** Starts a server once, with this process's variables to hand, to learn its tools. */
export function learn(home: Home, reference: ServerReference, environment: Environment): Keeper {
  return startKeeper(home, { task: "learn", reference, environment, cwd: homedir() });
}
