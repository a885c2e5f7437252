import { DaemonClient } from "../../daemon/client.ts";
import type { Home } from "../../home/home.ts";
import type { Log } from "../../home/log.ts";
import type { ToolService } from "../../mcp/service.ts";
import { Runner } from "../../session/runner.ts";
import { Toolbox } from "../../session/toolbox.ts";
import { type Command, parsePort } from "../command.ts";
import { catchUp, workingFolder } from "../daemon_access.ts";

const AFTER_LISTING_MS = 1000;

export const command: Command<{ agent?: string; allow?: string[]; cwd?: string; http?: string }> = {
  summary: "Serve the tools over MCP, on standard input and output or over HTTP",
  details: "This is what agents launch.",
  options: [
    { flags: "--agent <name>", help: "the agent being served, whose settings then apply" },
    { flags: "--allow <glob>", help: "offer only the tools that match", repeatable: true },
    { flags: "--cwd <dir>", help: "run tools in this folder instead of the current one" },
    { flags: "--http <port>", help: "serve Streamable HTTP on 127.0.0.1, with a bearer token; 0 picks a free port" },
  ],
  async run({ home, options: { agent, allow, cwd, http } }) {
    const port = http === undefined ? undefined : parsePort("--http", http);
    home.create();
    const daemon = new DaemonClient(home);
    const toolbox = new Toolbox(daemon, { agent, allow });
    const runner = new Runner(toolbox, { cwd: workingFolder(cwd) });
    // The daemon starts while the protocol's code loads.
    const ready = catchUp(daemon);
    ready.then(() => daemon.keepAlive());
    ready.then(() => setTimeout(() => toolbox.prepareForCalls(), AFTER_LISTING_MS));

    const [{ ToolService }, serve] = await Promise.all([import("../../mcp/service.ts"), loadTransport(home, port)]);
    await serve(new ToolService(toolbox, runner, ready), toolbox.log);
    toolbox.close();
    await runner.close();
  },
};

async function loadTransport(home: Home, port?: number): Promise<(service: ToolService, log: Log) => Promise<void>> {
  if (port === undefined) return (await import("../../mcp/stdio.ts")).serveOverStdio;
  const { serveUntilStopped } = await import("../http.ts");
  return (service, log) => serveUntilStopped(service, { home, port, log });
}
