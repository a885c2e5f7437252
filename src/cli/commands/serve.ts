import { DaemonClient } from "../../daemon/client.ts";
import { isRunning } from "../../daemon/lock.ts";
import { Runner } from "../../runner/runner.ts";
import { Toolbox } from "../../runner/toolbox.ts";
import type { Command } from "../command.ts";
import { cannotStart, workingFolder } from "../daemon_access.ts";
import { printError } from "../output.ts";

/** Agents wait about a second for the list. Past this, the last published one is better than none. */
const CATCH_UP_MS = 600;

export const command: Command<{ agent?: string; allow?: string[]; cwd?: string }> = {
  summary: "Serve the tools over MCP, on standard input and output",
  details: "This is what agents launch.",
  options: [
    { flags: "--agent <name>", help: "the agent being served, whose settings then apply" },
    { flags: "--allow <glob>", help: "offer only the tools that match", repeatable: true },
    { flags: "--cwd <dir>", help: "run tools in this folder instead of the current one" },
  ],
  async run({ home, options: { agent, allow, cwd } }) {
    home.create();
    const daemon = new DaemonClient(home);
    const toolbox = new Toolbox(daemon, { agent, allow });
    const runner = new Runner(toolbox, { cwd: workingFolder(cwd) });
    // The daemon starts while the protocol's code loads.
    const ready = catchUp(daemon);
    ready.then(() => daemon.keepAlive());

    const [{ ToolService }, { serveOverStdio }] = await Promise.all([
      import("../../mcp/service.ts"),
      import("../../mcp/stdio.ts"),
    ]);
    await serveOverStdio(new ToolService(toolbox, runner, ready), toolbox.log);
    toolbox.close();
    await runner.close();
  },
};

/** A running daemon's list is current. Otherwise files may have changed since the last one was published. */
async function catchUp(daemon: DaemonClient): Promise<void> {
  const hasList = daemon.catalog().tools.length > 0;
  if (hasList && isRunning(daemon.home)) return;
  if (await daemon.start()) await daemon.refresh({}, { timeoutMs: hasList ? CATCH_UP_MS : 5 * CATCH_UP_MS });
  else printError(`warning: ${cannotStart(daemon.home)} Using the last published list.`);
}
