import { serveCommand } from "../../agents/connection.ts";
import { foundAgents, locate } from "../../agents/locate.ts";
import { keepProgram } from "../../base/program.ts";
import { readState } from "../../home/state.ts";
import { type Command, UsageError } from "../command.ts";
import { printJson } from "../output.ts";
import { AGENT_NAMES, agentsNamed, planConnecting, RESTART_ADVICE } from "../setup/agents.ts";
import { carryOut, joinPlans, PLAN_OPTIONS, type PlanOptions } from "../setup/plan.ts";
import { searchPathStep } from "../setup/search_path.ts";

export const command: Command<PlanOptions & { print?: boolean }> = {
  summary: "Add one entry, mcp-discovery, to each agent's config",
  details: "Nothing else in the file changes, and a copy is kept first. Running it again repairs a stale path.",
  args: [{ name: "[agent...]", help: `by default every one found; any of ${AGENT_NAMES.join(", ")}` }],
  options: [{ flags: "--print", help: "only print the command, as JSON, for any other client" }, ...PLAN_OPTIONS],
  async run({ home, args, options }) {
    if (options.print) {
      if (args.length > 1) throw new UsageError("--print takes at most one name, which it passes to --agent.");
      if (!options.dryRun) keepProgram(home.root);
      return printJson(serveCommand(home, args.flatMap((name) => ["--agent", name])));
    }
    const state = readState(home);
    const agents = args.length > 0 ? agentsNamed(args).map((agent) => locate(agent, state)) : foundAgents(state);
    const plans = [await planConnecting(home, state, agents)];
    // Only `setup` replaces a saved PATH: this command may be run by an agent, with the agent's own.
    if (state.path === undefined && plans[0].actions.length > 0) {
      plans.unshift(await searchPathStep.setup({ home, state, agents }));
    }
    return await carryOut(home, joinPlans(plans), { ...options, yes: true }, RESTART_ADVICE);
  },
};
