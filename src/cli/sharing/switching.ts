// What `share` and `unshare` have in common.
import { matcher } from "../../base/glob.ts";
import { didYouMean } from "../../base/nearest.ts";
import { UserError } from "../../base/problem.ts";
import { plural } from "../../base/text.ts";
import { DaemonClient } from "../../daemon/client.ts";
import type { Home } from "../../home/home.ts";
import { selects, type ShareKind } from "../../home/selection.ts";
import { readState } from "../../home/state.ts";
import { refreshServers } from "../../manage/refresh.ts";
import { type Invocation, UsageError } from "../command.ts";
import { reachDaemon } from "../daemon_access.ts";
import { print, printError, printProblems } from "../output.ts";
import { carryOut, type PlanOptions } from "../setup/plan.ts";
import { type Item, overviewOf, savedSelection } from "../../manage/overview.ts";
import { EVERYTHING, excluding, including, NOTHING, planLinking, planSelection, type Reselect } from "./plans.ts";

export type SwitchOptions = PlanOptions & { all?: boolean };

const SINGULAR = { skills: "skill", servers: "server" };

export function parseKind(word: string): ShareKind {
  if (word === "skills" || word === "servers") return word;
  throw new UsageError(`Say "skills" or "servers" first, not "${word}".${didYouMean(word, Object.keys(SINGULAR))}`);
}

export async function switchSharing(
  verb: "share" | "unshare",
  { home, args: [word = "", ...patterns], options }: Invocation<SwitchOptions>,
): Promise<number> {
  const kind = parseKind(word);
  const hasNames = patterns.length > 0;
  if (options.all ? hasNames : !hasNames) throw new UsageError(`Name the ${kind} to ${verb}, or give --all alone.`);
  const before = savedSelection(home, kind);
  const { items } = await overviewOf(home, kind, before);
  const known = [...items.flatMap(({ aliases }) => aliases), ...verb === "share" ? before.exclude : before.include];
  const typo = patterns.find((pattern) => !/[*?]/.test(pattern) && !known.includes(pattern));
  if (typo !== undefined) throw new UserError(`No agent has a ${SINGULAR[kind]} "${typo}".${didYouMean(typo, known)}`);

  const isNamed = ({ aliases }: Item): boolean => options.all || aliases.some(matcher(patterns));
  const aliases = items.filter(isNamed).flatMap((item) => item.aliases).filter((alias) => !matcher(patterns)(alias));
  const [all, some] = verb === "share" ? [EVERYTHING, including] : [NOTHING, excluding];
  const reselect: Reselect = (saved) => options.all ? all : some(saved, patterns, aliases);
  const after = reselect(before);
  const blocked = verb === "share"
    ? items.find((item) => isNamed(item) && !selects(after, ...item.aliases))
    : undefined;
  if (blocked) throw new UserError(`A pattern in share.${kind}.exclude covers "${blocked.name}". Edit ${home.config}.`);

  const what = options.all ? `all ${kind}` : `${kind}: ${patterns.join(", ")}`;
  const description = verb === "unshare"
    ? `Stop sharing ${what}`
    : `Share ${what}${options.all ? ", later ones too" : ""}`;
  const state = readState(home);
  const named = verb === "unshare" ? [] : options.all ? ["*"] : patterns;
  const actions = [
    ...planSelection(home, kind, before, reselect, description),
    ...kind === "skills" ? planLinking(home, after, state, { named }) : [],
  ];
  const isAlone = verb === "share" && Object.keys(state.agents).length === 0;
  const notes = isAlone ? ["No agent is connected yet. Run `mcp-discovery connect`."] : [];
  const code = await carryOut(home, { actions, notes }, { ...options, yes: true });
  if (options.dryRun) return code;

  if (verb === "unshare") await new DaemonClient(home).refresh();
  else {
    const daemon = await reachDaemon(home);
    await (kind === "servers" ? refreshServers(daemon) : daemon.refresh());
    if (!options.json) await report(home, kind, isNamed);
  }
  return code;
}

async function report(home: Home, kind: ShareKind, isNamed: (item: Item) => boolean): Promise<void> {
  const { items, problems, faults } = await overviewOf(home, kind);
  const named = items.filter(isNamed);
  for (const { name, isShared, tools, note } of named) {
    if (!isShared) print(`${name} is not shared: it ${note}.`);
    else if (kind === "servers") {
      print(`${name} ${tools === undefined ? "is still starting" : `has ${plural(tools, "tool")}`}.`);
    }
  }
  const isRelevant = ({ file }: { file: string }): boolean => named.some(({ path }) => file.startsWith(path));
  printProblems([...problems, ...faults].filter(isRelevant), printError);
}
