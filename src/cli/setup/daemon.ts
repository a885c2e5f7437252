import { ProblemError } from "../../base/problem.ts";
import { DaemonClient } from "../../daemon/client.ts";
import { isRunning, readDaemonInfo } from "../../daemon/lock.ts";
import { logPath } from "../../home/log.ts";
import type { Step } from "./step.ts";

export const daemonStep: Step = {
  setup({ home }) {
    if (isRunning(home)) return { actions: [], notes: ["The daemon is running."] };
    async function apply(): Promise<void> {
      const daemon = new DaemonClient(home);
      if (await daemon.start()) return void await daemon.refresh();
      const hint = "Run `mcp-discovery start --foreground` to see why.";
      throw new ProblemError({ file: logPath(home), message: "The daemon could not start.", hint });
    }
    return { actions: [{ description: "Start the daemon, which watches your tools", apply }] };
  },
  teardown({ home }) {
    // One that crashed has left shared memory behind, and would be revived.
    if (!isRunning(home) && !readDaemonInfo(home)) return { actions: [] };
    return {
      actions: [{ description: "Stop the daemon", apply: async () => void await new DaemonClient(home).stop() }],
    };
  },
};
