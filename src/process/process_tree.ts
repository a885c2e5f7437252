// Children that must not outlive us. Most run users' code, which may start programs of its own, so each leads a
// process group, or on Windows a job, and all of it can be ended at once.
import { type ChildProcess, spawn, type StdioOptions } from "node:child_process";
import { encloseInJob } from "../../ffi/windows_process.ts";
import { attempt } from "../base/files.ts";
import type { CommandLine } from "../base/program.ts";
import type { Environment } from "../home/environment.ts";

export interface Launch extends CommandLine {
  cwd: string;
  env: Environment;
}

export interface ProcessTree {
  readonly root: ChildProcess;
  /** Resolves, once the root is gone, to how it ended: "exited with code 3". */
  readonly ended: Promise<string>;
  kill(): void;
}

/** Holds a root and all that it starts. They end with this process, however that dies. */
interface Enclosure {
  kill(): void;
  release?(): void;
}

const HAS_GROUPS = Deno.build.os !== "windows";
const IS_LINUX = Deno.build.os === "linux";

const END_GROUP = "read _ || kill -s KILL -- -$1";
/** Programs such as `timeout` make a group of their own, but stay in the session: the sixth field of `stat`. */
const END_SESSION = String.raw`
  for stat in $(grep -lsE "\) . [0-9]+ [0-9]+ $1 [^)]*$" /proc/[0-9]*/stat); do
    pid=$(IFS=/; set -- $stat; echo $3); kill -s KILL -- -$pid $pid
  done`;

export function spawnTree(
  { command, args, cwd, env }: Launch,
  stdio: StdioOptions,
  start: typeof spawn = spawn,
): ProcessTree {
  const root = start(command, args, { cwd, env, stdio, detached: HAS_GROUPS, windowsHide: true });
  let enclosure = root.pid === undefined ? undefined : HAS_GROUPS ? asGroup(root.pid) : asJob(root);
  const kill = (): void => enclosure?.kill();
  // A guard acts only once we are gone, when whoever waited for that may already be deleting the tree's files.
  if (enclosure) addEventListener("unload", kill);
  const ended = new Promise<string>((resolve) => {
    root.on("error", (error: Error & { code?: string }) => {
      // On Windows it may be a shell that started, and then found no such command.
      if (root.pid === undefined || error.code === "ENOENT") resolve(`could not start (${error.message})`);
    });
    // Not "close": the root's own children may hold its pipes open.
    root.on("exit", (code, signal) => {
      kill();
      enclosure?.release?.();
      enclosure = undefined;
      removeEventListener("unload", kill);
      resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`);
    });
  });
  return { root, ended, kill };
}

function asGroup(leader: number): Enclosure {
  // When memory runs out, Linux is to end a tool rather than the agent or the user's editor.
  if (IS_LINUX) attempt(() => Deno.writeTextFileSync(`/proc/${leader}/oom_score_adj`, "800", { create: false }));
  return { kill: () => attempt(() => Deno.kill(-leader, "SIGKILL")), release: guard(leader) };
}

/** The root joins the job just after it starts, long before any runtime could have started a child of its own. */
function asJob(root: ChildProcess): Enclosure {
  const endJob = encloseInJob(root.pid!);
  return {
    kill() {
      // Closing the job alone would have the root seem to exit with 0.
      attempt(() => root.kill("SIGKILL"));
      endJob?.();
    },
  };
}

/**
 * Ends a group if this process dies, even by `kill -9`: a shell waits on a pipe that only we hold. Linux's
 * PR_SET_PDEATHSIG would reach the root alone, and a root that is spinning cannot clean up after itself.
 */
function guard(group: number): () => void {
  const shell = spawn("/bin/sh", ["-c", IS_LINUX ? END_GROUP + END_SESSION : END_GROUP, "guard", String(group)], {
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
