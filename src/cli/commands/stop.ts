import { DaemonClient } from "../../daemon/client.ts";
import type { Command } from "../command.ts";
import { print } from "../output.ts";

export const command: Command = {
  summary: "Stop the daemon",
  details: "Agents that are open keep the tools that they have, and no longer see new ones.",
  async run({ home }) {
    print(await new DaemonClient(home).stop() ? "Stopped" : "Not running");
  },
};
