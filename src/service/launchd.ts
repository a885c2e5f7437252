import { homedir } from "node:os";
import { join } from "node:path";
import { removeFile } from "../base/files.ts";
import { sleep } from "../base/waiting.ts";
import type { Home } from "../home/home.ts";
import { Control, type Job, type ServiceManager, uniqueName } from "./manager.ts";
import { element } from "./xml.ts";

/** For some seconds after `bootout` has returned, launchd refuses the same label. */
const LOAD_ATTEMPTS = 30;
const LOAD_PAUSE_MS = 500;

export function launchd(home: Home): ServiceManager {
  const launchctl = new Control("launchctl");
  // Labels belong to the account, whatever HOME says, so even the default home's is made from its path.
  const name = `local.${uniqueName(home)}`;
  const file = join(homedir(), "Library", "LaunchAgents", `${name}.plist`);
  const domain = `gui/${Deno.uid()}`;
  const target = `${domain}/${name}`;

  async function load(): Promise<void> {
    for (let attempts = 1; attempts < LOAD_ATTEMPTS; attempts++) {
      if ((await launchctl.ask("bootstrap", domain, file)).succeeded) return;
      await sleep(LOAD_PAUSE_MS);
    }
    await launchctl.tell("bootstrap", domain, file);
  }

  return {
    kind: "launchd",
    name,
    file,
    render: (job) => render(name, job),
    probe: () => launchctl.ask("print", domain),
    enable: () => launchctl.tell("enable", target),
    // launchd loads whatever is in the folder, so removing the file is all it takes.
    remove: () => Promise.resolve(removeFile(file)),
    async start() {
      if (!(await launchctl.ask("kickstart", target)).succeeded) await load();
    },
    // A job that was only signalled would come back if it had to be killed.
    stop: async () => void await launchctl.ask("bootout", target),
    isActive: async () => /^\s*pid = \d+$/m.test((await launchctl.ask("print", target)).text),
  };
}

function render(label: string, { command, args, searchPath }: Job): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>
  ${element("string", label)}
  <key>ProgramArguments</key>
  <array>
    ${[command, ...args].map((word) => element("string", word)).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    <key>PATH</key>
    ${element("string", searchPath)}
    <key>DENO_NO_UPDATE_CHECK</key>
    <string>1</string>
  </dict>
  <key>RunAtLoad</key>
  <true/>
  <key>KeepAlive</key>
  <dict>
    <key>SuccessfulExit</key>
    <false/>
  </dict>
  <key>ProcessType</key>
  <string>Interactive</string>
</dict>
</plist>
`;
}
