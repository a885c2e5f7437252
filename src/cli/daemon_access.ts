import { cannotStart, DaemonClient } from "../daemon/client.ts";
import type { Home } from "../home/home.ts";
import { printError } from "./output.ts";

/** Starts the daemon if need be. If it cannot start, the last published list still serves. */
export async function reachDaemon(home: Home): Promise<DaemonClient> {
  home.create();
  const daemon = new DaemonClient(home);
  if (!await daemon.start()) printError(`warning: ${cannotStart(home)} Using the last published list.`);
  return daemon;
}
