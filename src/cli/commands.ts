import type { Command, CommandGroup } from "./command.ts";

/** In the order of `--help`. Running a command loads no other. */
export const COMMANDS: Record<string, () => Promise<{ command: Command | CommandGroup }>> = {
  "setup": () => import("./commands/setup.ts"),
  "doctor": () => import("./commands/doctor.ts"),
  "new": () => import("./commands/new.ts"),
  "check": () => import("./commands/check.ts"),
  "list-tools": () => import("./commands/list_tools.ts"),
  "call": () => import("./commands/call.ts"),
  "enable": () => import("./commands/enable.ts"),
  "disable": () => import("./commands/disable.ts"),
  "connect": () => import("./commands/connect.ts"),
  "disconnect": () => import("./commands/disconnect.ts"),
  "teardown": () => import("./commands/teardown.ts"),
  "server": () => import("./commands/server.ts"),
  "share": () => import("./commands/share.ts"),
  "unshare": () => import("./commands/unshare.ts"),
  "serve": () => import("./commands/serve.ts"),
  "start": () => import("./commands/start.ts"),
  "stop": () => import("./commands/stop.ts"),
  "restart": () => import("./commands/restart.ts"),
  "status": () => import("./commands/status.ts"),
  "logs": () => import("./commands/logs.ts"),
  "service": () => import("./commands/service.ts"),
  "package": () => import("./commands/package.ts"),
  "completions": () => import("./commands/completions.ts"),
};
