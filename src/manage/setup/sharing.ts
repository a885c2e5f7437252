import type { LocatedAgent } from "../../agents/locate.ts";
import { attempt } from "../../base/files.ts";
import { formatProblem, ProblemError } from "../../base/problem.ts";
import { inBrief } from "../../base/text.ts";
import type { Home } from "../../home/home.ts";
import { includesAny, selects, type ShareKind } from "../../home/selection.ts";
import { type State, updateState } from "../../home/state.ts";
import { findLostLinks } from "../../skills/lost_links.ts";
import { linkedProjects, unlinkProjectSkills } from "../../skills/project.ts";
import { manualOnlyNote } from "../../skills/skill.ts";
import { inspectSkills, syncSkills } from "../../skills/sync.ts";
import type { Action } from "../plan.ts";
import { planAsking } from "../servers/passing_on.ts";
import { introduce } from "../sharing/item.ts";
import { overviewOf } from "../sharing/overview.ts";
import { including, NOTHING, type Reselect, withAgents } from "../sharing/reselect.ts";
import { savedSelection } from "../sharing/saved.ts";
import { changeSelection, planLinking, planSelection } from "../sharing/sharing.ts";
import { describeLeftOut } from "../sharing/skill_budgets.ts";
import type { SetupContext, Step } from "./step.ts";

/** The state as it will be after the step that connects the agents. */
export function onceConnected(state: State, agents: LocatedAgent[]): State {
  const connected = Object.fromEntries(agents.map(({ agent, config, skills }) => [agent.name, { config, skills }]));
  return { ...state, agents: { ...state.agents, ...connected } };
}

/** What the user has excluded stays excluded, for the next `setup`. */
function planStopping(home: Home, kind: ShareKind): Action[] {
  const before = attempt(() => savedSelection(home, kind)) ?? NOTHING;
  const stop: Reselect = (saved) => ({ ...saved, include: [] });
  return planSelection(home, kind, before, (saved) => withAgents(stop(saved), stop), `Stop sharing ${kind}`);
}

/** For agents that are being disconnected. A running daemon would see to it, but there may be none. */
export function planUnlinking(home: Home, state: State, leaving: string[]): Action[] {
  const selection = attempt(() => savedSelection(home, "skills"));
  const agents = Object.fromEntries(Object.entries(state.agents).filter(([name]) => !leaving.includes(name)));
  return selection && state.skills ? planLinking(home, selection, { ...state, agents }) : [];
}

/** Gives the state as it will be once links whose record was lost are ours again. */
async function planRecovery({ home, state, agents }: SetupContext): Promise<{ state: State; actions: Action[] }> {
  const wasSharing = attempt(() => includesAny(savedSelection(home, "skills")));
  const lost = wasSharing ? await findLostLinks(home, state, agents) : new Map<string, string>();
  if (lost.size === 0) return { state, actions: [] };
  const withLost = ({ skills }: State): State["skills"] => ({
    folders: [],
    ...skills,
    links: { ...skills?.links, ...Object.fromEntries(lost) },
  });
  const description = `Record these links as ours again, as state.json has lost them: ${inBrief([...lost.keys()])}`;
  const apply = (): void => updateState(home, (saved) => void (saved.skills = withLost(saved)));
  return { state: { ...state, skills: withLost(state) }, actions: [{ description, apply }] };
}

export const skillsStep: Step = {
  async setup(context) {
    const { home, agents } = context;
    const { state, actions: recovering } = await planRecovery(context);
    const before = savedSelection(home, "skills");
    const reselect: Reselect = (saved) => includesAny(saved) ? saved : { ...saved, include: ["*"] };
    const after = reselect(before);
    const expected = onceConnected(state, agents);
    const { skills, problems, budgets } = inspectSkills(home, after, expected);
    const manualOnly = skills.filter((skill) => skill.manualOnly);
    return {
      actions: [
        ...recovering,
        ...planSelection(home, "skills", before, reselect, "Share all skills, present and future, with every agent"),
        ...planLinking(home, after, expected),
      ],
      notes: [
        ...problems.map(formatProblem),
        ...manualOnly.map((skill) => `The skill ${skill.name} ${manualOnlyNote(skill)}.`),
        ...budgets.flatMap((use) => describeLeftOut(use) ?? []),
      ],
    };
  },
  async teardown(context) {
    const { home } = context;
    const { state, actions: recovering } = await planRecovery(context);
    const unlinking = planLinking(home, NOTHING, state, { current: () => NOTHING });
    // The daemon may have made more links since this was planned, and a record may outlive its links.
    const sweep = { description: "Forget the links to skills", apply: () => void syncSkills(home, () => NOTHING) };
    const stopping = planStopping(home, "skills");
    const inProjects = linkedProjects(state).map((project): Action => ({
      description: `Remove our links to skills from ${project.root}`,
      apply(): void {
        const [problem] = unlinkProjectSkills(home, project).problems;
        if (problem) throw new ProblemError(problem);
      },
    }));
    const needsSweep = unlinking.length === 0 && (state.skills || stopping.length > 0);
    return { actions: [...recovering, ...stopping, ...unlinking, ...needsSweep ? [sweep] : [], ...inProjects] };
  },
};

export const serversStep: Step = {
  async setup({ home, state, agents, canAsk }) {
    const saved = savedSelection(home, "servers");
    const { items } = await overviewOf(home, "servers", { ...saved, include: ["*"] }, onceConnected(state, agents));
    const offered = items.filter(({ isShared, isOwn, aliases }) => isShared && !isOwn && !selects(saved, ...aliases));
    // They may have come with a clone, and the daemon is about to start them.
    const listed = items.filter(({ isOwn, isShared }) => isOwn && isShared).map((item) => `  ${introduce(item)}`);
    const own = listed.length > 0 ? ["These servers are in your list already, and are shared:", ...listed] : [];
    if (offered.length === 0) return { actions: [], notes: own };
    const names = inBrief(offered.map(({ name }) => name));
    if (!canAsk) {
      const advice = "To share one: `mcp-discovery share servers NAME`.";
      return {
        actions: [],
        notes: [
          ...own,
          `MCP servers may carry credentials, so these are not shared: ${names}. ${advice}`,
          ...offered.map((item) => `  ${introduce(item)}`),
        ],
      };
    }
    const apply: Action["apply"] = async ({ ask }) => {
      const chosen = offered.filter((item) =>
        ask?.(`Let every agent use ${item.name}, with its credentials?`, introduce(item))
      );
      if (chosen.length > 0) {
        const chosenNames = chosen.map(({ name }) => name);
        changeSelection(home, "servers", (saved) => including(saved, chosenNames));
        for (const action of (await planAsking(home)).actions) await action.apply({});
      }
    };
    return {
      actions: [{ description: `Ask which of these MCP servers to share: ${names}`, apply }],
      notes: own,
    };
  },
  async teardown({ home, state }) {
    const { items } = await overviewOf(home, "servers").catch(() => ({ items: [] }));

    const lost = items.filter(({ isOwn, keptBy }) => isOwn && !keptBy?.length);
    const anyAgentLoses = lost.length > 0 && Object.keys(state.agents).length > 0;
    const note = `No agent has its own entry for these servers, so they all lose them: ${
      lost.map(({ name }) => name).join(", ")
    }. To keep them, run \`mcp-discovery server export --all --agent AGENT\`, now or later.`;
    return { actions: planStopping(home, "servers"), notes: anyAgentLoses ? [note] : [] };
  },
};
