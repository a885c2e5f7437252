import type { Command } from "../command.ts";
import { PLAN_OPTIONS } from "../carry_out.ts";
import { AGENT_OPTION, type SwitchOptions, switchSharing } from "../sharing.ts";

export const command: Command<SwitchOptions> = {
  summary: "Stop sharing skills or MCP servers",
  details: "Each stays with the agent that it came from.",
  args: [
    { name: "<skills|servers>", help: "what to stop sharing" },
    { name: "[name...]", help: "names, or quoted patterns with * and ?" },
  ],
  options: [{ flags: "--all", help: "stop sharing every one, and those added later" }, AGENT_OPTION, ...PLAN_OPTIONS],
  run: (invocation) => switchSharing("unshare", invocation),
};
