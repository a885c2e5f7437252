import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { removeFile } from "../base/files.ts";
import type { Home } from "../home/home.ts";
import { Control, DESCRIPTION, type Job, type ServiceManager, uniqueName } from "./manager.ts";

export function systemd(home: Home): ServiceManager {
  const systemctl = new Control("systemctl", ["--user"]);
  const name = `${home.isDefault() ? "mcp-discovery" : uniqueName(home)}.service`;
  const named = Deno.env.get("XDG_CONFIG_HOME") ?? "";
  const file = join(isAbsolute(named) ? named : join(homedir(), ".config"), "systemd", "user", name);
  return {
    kind: "systemd",
    name,
    file,
    render,
    probe: () => systemctl.ask("show", "--property=Version"),
    // By path, since the manager's XDG_CONFIG_HOME need not be this shell's. Enabling also reloads.
    enable: () => systemctl.tell("enable", file),
    async remove() {
      await systemctl.ask("disable", name);
      for (const path of [file, join(dirname(file), "default.target.wants", name)]) removeFile(path);
      await systemctl.ask("daemon-reload");
      await systemctl.ask("reset-failed", name);
    },
    async start() {
      // Otherwise a few quick restarts would count as a crash loop.
      await systemctl.ask("reset-failed", name);
      await systemctl.tell("start", name);
    },
    stop: () => systemctl.tell("stop", name),
    isActive: async () => (await systemctl.ask("is-active", name)).succeeded,
  };
}

function render({ command, args, searchPath }: Job): string {
  // systemd refuses a program whose path has a quote or a backslash, and reads a $ there in two ways.
  const start = /["'\\$]/.test(command) ? ["/bin/sh", "-c", 'exec "$@"', "sh", command] : [command];
  const words = [...start, ...args].map((word) => quote(word).replaceAll("$", () => "$$"));
  return `# Written by \`mcp-discovery service install\`. Make changes with \`systemctl --user edit\`, which are kept.
[Unit]
Description=${DESCRIPTION}
# Long enough to wait out an upgrade. If the program has been removed, systemd gives up.
StartLimitIntervalSec=120
StartLimitBurst=20

[Service]
Type=exec
ExecStart=${words.join(" ")}
Environment=${quote(`PATH=${searchPath}`)} DENO_NO_UPDATE_CHECK=1
SyslogIdentifier=mcp-discovery
Restart=on-failure
RestartSec=2
TimeoutStopSec=10
# A tool file that runs out of memory while it loads must not take the daemon with it.
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

/** See "Quoting" in systemd.syntax(7), and "Specifiers" in systemd.unit(5). */
function quote(word: string): string {
  return /^[\w/.:=@+-]+$/.test(word) ? word : `"${word.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}
