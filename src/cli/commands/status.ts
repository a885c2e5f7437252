import { statOf } from "../../base/files.ts";
import { DaemonClient } from "../../daemon/client.ts";
import { isRunning, readDaemonInfo } from "../../daemon/lock.ts";
import { SettingsFile, toolsFolders } from "../../home/settings.ts";
import { Toolbox } from "../../session/toolbox.ts";
import { Service } from "../../service/service.ts";
import { type Command, JSON_OPTION } from "../command.ts";
import { print, printJson, printProblems } from "../output.ts";

/** Status is what people run when something is stuck, so it does not wait long. */
const PATIENCE_MS = 2000;

export const command: Command<{ json?: boolean }> = {
  summary: "Show whether the daemon is running, with its folders, counts and problems",
  details: "Exits with 1 if it is not running. It never starts the daemon.",
  options: [JSON_OPTION],
  async run({ home, options }) {
    const daemon = new DaemonClient(home);
    const running = isRunning(home);
    if (running) await daemon.refresh({}, { timeoutMs: PATIENCE_MS });
    const { tools, disabledTools, toolsDirs, version } = daemon.catalog();
    const status = {
      running,
      pid: running ? readDaemonInfo(home)?.pid ?? null : null,
      home: home.root,
      service: await new Service(daemon).status(),
      tools_dirs: version > 0 ? toolsDirs : toolsFolders(new SettingsFile(home).read().settings ?? {}, home),
      tools: tools.length,
      disabled_tools: disabledTools.length,
      problems: new Toolbox(daemon, {}).problems(),
    };
    if (options.json) printJson(status);
    else {
      print(running ? `Running (PID: ${status.pid})` : "Not running");
      print(`Home: ${status.home}`);
      if (status.service) {
        const { name, manager, active } = status.service;
        print(`Service: ${name} (${manager}), ${active ? "active" : "not active"}`);
      }
      for (const folder of status.tools_dirs) {
        print(`Tools folder: ${folder}${statOf(folder) ? "" : " (does not exist)"}`);
      }
      print(`Tools: ${status.tools}${status.disabled_tools > 0 ? ` (and ${status.disabled_tools} disabled)` : ""}`);
      print(`Problems: ${status.problems.length}`);
      printProblems(status.problems);
    }
    return running ? 0 : 1;
  },
};
