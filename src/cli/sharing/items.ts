// `share`, `unshare` and `adopt`, for skills and servers.
import { UserError } from "../../base/problem.ts";
import { plural, singleSpaced } from "../../base/text.ts";
import { DaemonClient } from "../../daemon/client/client.ts";
import { ProjectClient } from "../../daemon/client/project_client.ts";
import type { Home } from "../../home/home.ts";
import { SHARE_KINDS, type ShareKind } from "../../home/selection.ts";
import { planAdoptingServers } from "../../manage/adopt/servers.ts";
import { planAdoptingSkills } from "../../manage/adopt/skills.ts";
import { refreshServers } from "../../manage/refresh.ts";
import type { Item } from "../../manage/sharing/item.ts";
import { overviewIn } from "../../manage/sharing/overview.ts";
import { isInUse } from "../../manage/sharing/saved.ts";
import { isNamedBy, planSwitch, type Switch } from "../../manage/sharing/switch_sharing.ts";
import { projectHere } from "../../trust/project.ts";
import { agentsNamed } from "../agent_names.ts";
import { carryOut } from "../carry_out.ts";
import { UsageError } from "../command.ts";
import { reachDaemon } from "../daemon_access.ts";
import { formatTable, print, printError, printProblems } from "../output.ts";
import { askAgentsForVariables } from "../passing_on.ts";
import type { KindCommands, KindInvocation, Listing } from "./kind.ts";

/** `afterAdopting` is said once something has been adopted. */
export function itemCommands(kind: ShareKind, afterAdopting?: string): KindCommands {
  return {
    isInUse: (home) => isInUse(home, kind),
    list: (home, agent) => list(home, kind, agent),
    isListing: ({ args, options }) => args.length === 0 && !options.all,
    switch: (verb, invocation) => switchSharing(kind, verb, invocation),
    async adopt(invocation) {
      const { home, options } = invocation;
      const [agent] = agentsNamed(options.agent === undefined ? [] : [options.agent]);
      const patterns = parsePatterns("adopt", kind, invocation) ?? ["*"];
      if (agent && kind === "skills") {
        throw new UserError("Skills are adopted from whichever agent has them. Leave out --agent.");
      }
      const plan = kind === "skills"
        ? planAdoptingSkills(home, patterns)
        : await planAdoptingServers(home, patterns, { agent });
      const code = await carryOut(home, plan, { ...options, yes: true }, afterAdopting);
      if (SHARE_KINDS[kind].isStarted && !options.dryRun) await askAgentsForVariables(home);
      return code;
    },
  };
}

async function list(home: Home, kind: ShareKind, agent: string | undefined): Promise<Listing> {
  const { items: all, problems, faults } = await overviewIn(home, kind, projectHere(home));
  const items = all.filter(({ agents }) => agent === undefined || agents.includes(agent));
  const { noun, isStarted } = SHARE_KINDS[kind];
  const none = agent === undefined ? `No agent has any ${kind}.` : `${agent} has no ${kind}.`;
  const heading = [noun, "from", "shared", "agents", isStarted ? "runs" : ""];
  return {
    text: items.length === 0 ? none : formatTable([heading, ...items.map(toRow)]),
    json: items.map((item) => toRecord(kind, item)),
    problems: [...problems, ...faults],
  };
}

function toRecord(kind: ShareKind, item: Item): object {
  const { name, source, plugin, project, path, isShared, agents, note, toolIds, runs, needsSignIn } = item;
  return {
    name,
    source,
    plugin,
    project,
    path,
    shared: isShared,
    agents,
    note: note ?? null,
    ...SHARE_KINDS[kind].isStarted &&
      { tools: toolIds?.length ?? null, runs: runs ?? null, needs_sign_in: needsSignIn },
  };
}

function toRow({ name, source, plugin, project, isShared, agents, note, toolIds, runs = "" }: Item): string[] {
  const shared = !isShared ? "no" : toolIds ? `yes, ${plural(toolIds.length, "tool")}` : "yes";
  const cells = [
    name,
    plugin ? `${source} (${plugin})` : project ? `${source} (in ${project})` : source,
    shared,
    `${agents.join(", ") || "none"}${note ? ` (it ${note})` : ""}`,
    runs,
  ];
  return cells.map(singleSpaced);
}

/** Reads `NAME...|--all`. It gives none for `--all`. */
export function parsePatterns(
  verb: string,
  kind: ShareKind,
  { args: patterns, options }: KindInvocation,
): string[] | undefined {
  if (!!options.all === patterns.length > 0) throw new UsageError(`Name the ${kind} to ${verb}, or give --all alone.`);
  return options.all ? undefined : patterns;
}

async function switchSharing(kind: ShareKind, verb: Switch["verb"], invocation: KindInvocation): Promise<number> {
  const { home, options } = invocation;
  const wanted = {
    verb,
    kind,
    agent: options.agent,
    project: projectHere(home),
    patterns: parsePatterns(verb, kind, invocation),
  };
  const code = await carryOut(home, await planSwitch(home, wanted), { ...options, yes: true });
  if (options.dryRun) return code;

  if (verb === "unshare") await new ProjectClient(new DaemonClient(home), wanted.project).refresh();
  else {
    if (SHARE_KINDS[wanted.kind].isStarted) await askAgentsForVariables(home);
    const daemon = await reachDaemon(home);
    await (SHARE_KINDS[wanted.kind].isStarted
      ? refreshServers(daemon, undefined, wanted.project?.root)
      : new ProjectClient(daemon, wanted.project).refresh());
  }
  if (!options.json) await (verb === "share" ? reportShared : reportUnshared)(home, wanted);
  return code;
}

async function reportShared(home: Home, wanted: Switch): Promise<void> {
  const { items, problems, faults } = await overviewIn(home, wanted.kind, wanted.project);
  const named = items.filter(isNamedBy(wanted));
  for (const { name, isShared, toolIds, note } of named) {
    if (!isShared) print(`${name} is not shared: it ${note}.`);
    else if (SHARE_KINDS[wanted.kind].isStarted) {
      print(`${name} ${toolIds ? `has ${plural(toolIds.length, "tool")}` : "is still starting"}.`);
    }
  }
  const isRelevant = ({ file }: { file: string }): boolean => named.some(({ path }) => file.startsWith(path));
  printProblems([...problems, ...faults].filter(isRelevant), printError);
}

async function reportUnshared(home: Home, wanted: Switch): Promise<void> {
  const { agent, kind } = wanted;
  if (agent === undefined) return;
  const isKept = ({ agents }: Item): boolean => agents.includes(agent);
  const { items } = await overviewIn(home, kind, wanted.project);
  for (const { name } of items.filter(isNamedBy(wanted)).filter(isKept)) {
    print(
      `${agent} still has ${name}: it is its own${SHARE_KINDS[kind].isLinked ? ", or in a folder that it reads" : ""}.`,
    );
  }
}
