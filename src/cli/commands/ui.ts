import { openLog } from "../../home/log.ts";
import { Backend } from "../../session/backend.ts";
import { routesFor } from "../../web/routes.ts";
import { servePage } from "../../web/server.ts";
import { Trials } from "../../web/trials.ts";
import { openInBrowser } from "../browser.ts";
import { type Command, parsePort } from "../command.ts";
import { currentFolder } from "../daemon_access.ts";
import { print, printError } from "../output.ts";
import { untilStopped } from "../signals.ts";

export const command: Command<{ port?: string; open?: boolean }> = {
  summary: "Open a local page that shows what every agent has, to switch it, try it and see what went wrong",
  details: "Prints its address first, and runs until Ctrl-C. Whoever has that address can run code as you.",
  options: [
    { flags: "--port <number>", help: "listen on this port of 127.0.0.1; by default, any that is free" },
    { flags: "--no-open", help: "only print the address" },
  ],
  async run({ home, options }) {
    const port = parsePort("--port", options.port ?? "0");
    home.create();
    const backend = Backend.of(home);
    const trials = new Trials(backend);
    const stopped = untilStopped();
    await backend.catchUp(Deno.env.toObject(), (warning) => printError(`warning: ${warning}`));
    const page = servePage(routesFor(backend.daemon, trials, currentFolder()), port, openLog(home));
    print(page.address);
    printError("Keep this address to yourself: it lets anyone on this machine run code as you. Ctrl-C stops the page.");
    if (options.open !== false) openInBrowser(page.addressForBrowser);
    await stopped;
    await Promise.all([trials.close(), backend.close()]);
  },
};
