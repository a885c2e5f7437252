// Ends a process tree if this process dies, even by `kill -9`: a shell waits on a pipe that only we hold. Linux's
// PR_SET_PDEATHSIG would reach the root alone, and a root that is spinning cannot clean up after itself.
import { spawn } from "node:child_process";

/** In the environment of a tree that is to be ended whole, even what has started a session of its own. */
export const TREE_MARK = "MCP_DISCOVERY_TREE";

// $1 is the group, $2 the tenths of a second that it gets for each step, and $3 its mark.
const END_GROUP = `
  group=$1 tenths=$2
  linger() { left=$tenths; while [ $left -gt 0 ] && kill -s 0 -- -$group; do sleep 0.1; left=$((left - 1)); done; }
  read _ || { linger; [ $tenths = 0 ] || kill -s TERM -- -$group; linger; kill -s KILL -- -$group; }`;

/** Programs such as `timeout` make a group of their own, but stay in the session: the sixth field of `stat`. */
const END_STRAYS = String.raw`
  for file in $(grep -lsE "\) . [0-9]+ [0-9]+ $1 [^)]*$" /proc/[0-9]*/stat; [ -z "$3" ] || grep -lsF "$3" /proc/[0-9]*/environ); do
    pid=$(IFS=/; set -- $file; echo $3); kill -s KILL -- -$pid $pid
  done`;

/** Returns the way to say that the root has ended. */
export function guard(group: number, graceMs: number, mark: string | undefined): () => void {
  const script = Deno.build.os === "linux" ? END_GROUP + END_STRAYS : END_GROUP;
  const args = [group, Math.round(graceMs / 100), mark === undefined ? "" : `${TREE_MARK}=${mark}`].map(String);
  const shell = spawn("/bin/sh", ["-c", script, "guard", ...args], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // A guard that could not start, or has been killed, takes nothing else with it.
  shell.on("error", () => {});
  shell.stdin?.on("error", () => {});
  return () => shell.stdin?.end("\n");
}
