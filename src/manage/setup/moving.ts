import { inBrief } from "../../base/text.ts";
import { ownServerNames } from "../../servers/config/named_server.ts";
import { planEntriesForRules } from "../adopt/entries_for_rules.ts";
import { planAdoptingServers } from "../adopt/servers.ts";
import { type Action, planEach } from "../plan.ts";
import { overviewOf } from "../sharing/overview.ts";
import { onceConnected } from "./sharing.ts";
import type { Step } from "./step.ts";

/** The servers may have come with a clone of the home, and an agent's rules for them with the user's dotfiles. */
export const entriesForRulesStep: Step = {
  setup: ({ home, state, agents }) =>
    planEach(ownServerNames(home), (name) => planEntriesForRules(home, name, onceConnected(state, agents))),
};

/**
 * Offers to adopt the servers that agents have. No agent gains one by this: the step before asks about that. It needs
 * no `teardown`, as disconnecting an agent gives its entries back.
 */
export const movingStep: Step = {
  async setup({ home, canAsk }) {
    const { items } = await overviewOf(home, "servers");
    const movable = items.filter(({ isOwn, project, plugin, runs, agents }) =>
      runs && agents.length > 0 && !isOwn && !project && !plugin
    );
    const names = inBrief([...new Set(movable.map(({ name }) => name))]);
    if (names === "") return { actions: [] };
    if (!canAsk) {
      return {
        actions: [],
        notes: ["To keep your agents' servers in one place: `mcp-discovery adopt servers --all`."],
      };
    }
    const apply: Action["apply"] = async ({ ask }) => {
      const { actions, notes = [] } = await planAdoptingServers(home, ["*"], { keepsReach: true });
      const background = [
        `Your agents' servers can be kept in ${home.root}. Each agent still has its servers under the same names, with its own rules.`,
        "`mcp-discovery teardown` moves them back. This is what would change:",
        ...[...actions.map(({ description }) => description), ...notes].map((line) => `  - ${line}`),
      ];
      if (actions.length === 0 || !ask?.("Move them in?", background.join("\n"))) return;
      for (const action of actions) await action.apply({});
    };
    return {
      actions: [{
        description: `Ask whether to move these servers into ${home.root}: ${names}`,
        apply,
      }],
    };
  },
};
