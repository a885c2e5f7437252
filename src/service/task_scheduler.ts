import { Buffer } from "node:buffer";
import { homedir } from "node:os";
import { join } from "node:path";
import { windowsSecurity } from "../../ffi/windows_security.ts";
import { removeFile } from "../base/files.ts";
import { UserError } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import { Control, DESCRIPTION, type Job, type ServiceManager, uniqueName } from "./manager.ts";
import { element } from "./xml.ts";

/** SCHED_S_TASK_RUNNING, as a task's last result. The words around it are in the user's language. */
const RUNNING = '"267009"';

export function taskScheduler(home: Home): ServiceManager {
  const schtasks = new Control("schtasks");
  // All users of a machine share one list of tasks.
  const name = uniqueName(home);
  const folder = Deno.env.get("LOCALAPPDATA") ?? join(homedir(), "AppData", "Local");
  const file = join(folder, "mcp-discovery", `${name}.xml`);
  const query = ["/query", "/tn", name];
  return {
    kind: "task-scheduler",
    name,
    file,
    render: (job) => renderTask(windowsSecurity().userId, job),
    encode: (definition) => Buffer.from(`\ufeff${definition}`, "utf16le"),
    probe: () => schtasks.ask("/query"),
    enable: () => schtasks.tell("/create", "/xml", file, "/tn", name, "/f"),
    async remove() {
      if ((await schtasks.ask(...query)).succeeded) await schtasks.tell("/delete", "/tn", name, "/f");
      removeFile(file);
    },
    start: () => schtasks.tell("/run", "/tn", name),
    // `/end` would kill the daemon, which agents take for a crash. Asked to stop, it exits, and the task ends with it.
    stop: () => Promise.resolve(),
    isActive: async () => (await schtasks.ask(...query, "/v", "/fo", "csv")).text.includes(RUNNING),
  };
}

/** A task has the user's whole environment, so it needs no PATH. A trigger with no user would take an administrator. */
export function renderTask(user: string, { command, args }: Job): string {
  [command, ...args].forEach(refuseVariables);
  return `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    ${element("Description", DESCRIPTION)}
  </RegistrationInfo>
  <Triggers>
    <LogonTrigger>
      ${element("UserId", user)}
    </LogonTrigger>
  </Triggers>
  <Principals>
    <Principal id="User">
      ${element("UserId", user)}
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="User">
    <Exec>
      ${element("Command", `"${command}"`)}
      ${element("Arguments", args.map(quoteArgument).join(" "))}
    </Exec>
  </Actions>
</Task>
`;
}

/** The scheduler replaces %NAME% where NAME is set, and has no way to escape it. */
function refuseVariables(word: string): void {
  const variable = word.split("%").slice(1, -1).find((name) => /^[^=]+$/.test(name) && Deno.env.has(name));
  if (variable === undefined) return;
  throw new UserError(`Windows would read %${variable}% in ${word} as a variable. Rename that folder.`);
}

/** As CommandLineToArgvW reads it: backslashes are special only before a quote. */
function quoteArgument(word: string): string {
  return /^[^\s"]+$/.test(word) ? word : `"${word.replace(/(\\*)"/g, '$1$1\\"').replace(/\\+$/, "$&$&")}"`;
}
