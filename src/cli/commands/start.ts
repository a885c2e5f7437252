import { statOf } from "../../base/files.ts";
import { UserError } from "../../base/problem.ts";
import { plural } from "../../base/text.ts";
import { DaemonClient } from "../../daemon/client.ts";
import { isRunning, readDaemonInfo } from "../../daemon/lock.ts";
import { expandPath, type Home } from "../../home/home.ts";
import { editSettingsList } from "../../home/settings_edit.ts";
import type { Command } from "../command.ts";
import { cannotStart } from "../daemon_access.ts";
import { print, printProblems } from "../output.ts";

export const command: Command<{ foreground?: boolean; toolsDir?: string[] }> = {
  summary: "Start the daemon that watches the tools folders",
  details: "Returns once the tools are published. Other commands, and agents, start it when they need it.",
  options: [
    { flags: "--foreground", help: "run here and print the log, as a service manager wants" },
    { flags: "--tools-dir <dir>", help: "watch this folder instead; saved as tools_dirs", repeatable: true },
  ],
  async run({ home, options }) {
    home.create();
    if (options.toolsDir) saveToolsFolders(home, options.toolsDir.map((folder) => expandPath(folder)));
    if (options.foreground) {
      const { runDaemon } = await import("../../daemon/daemon.ts");
      await runDaemon(home, print);
    }
    await startAndReport(new DaemonClient(home));
  },
};

function saveToolsFolders(home: Home, folders: string[]): void {
  const missing = folders.find((folder) => !statOf(folder)?.isDirectory);
  if (missing) throw new UserError(`--tools-dir names ${missing}, which is not a folder. Create it first.`);
  editSettingsList(home, ["tools_dirs"], () => folders);
}

export async function startAndReport(daemon: DaemonClient): Promise<void> {
  const { home } = daemon;
  const verb = isRunning(home) ? "Already running" : "Started";
  if (!await daemon.start()) throw new UserError(cannotStart(home));
  await daemon.refresh();
  const { tools, toolsDirs, problems } = daemon.catalog();
  print(`${verb} (PID: ${readDaemonInfo(home)?.pid}): ${plural(tools.length, "tool")} in ${toolsDirs.join(", ")}`);
  printProblems(problems);
}
