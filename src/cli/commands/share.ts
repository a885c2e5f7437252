import { formatProblem } from "../../base/problem.ts";
import { plural } from "../../base/text.ts";
import type { Home } from "../../home/home.ts";
import type { ShareKind } from "../../home/selection.ts";
import type { Command } from "../command.ts";
import { reachDaemon } from "../daemon_access.ts";
import { formatTable, print, printError, printJson } from "../output.ts";
import { PLAN_OPTIONS } from "../setup/plan.ts";
import { isInUse, type Item, overviewOf } from "../../manage/overview.ts";
import { parseKind, type SwitchOptions, switchSharing } from "../sharing/switching.ts";

export const command: Command<SwitchOptions> = {
  summary: "Share one agent's skills or MCP servers with the others, or list who has what",
  details: "Nothing is copied: a skill is linked, and a server is run from its owner's config.",
  args: [
    { name: "[skills|servers]", help: "what to share" },
    { name: "[name...]", help: "names, or quoted patterns with * and ?; with none, it only lists" },
  ],
  options: [{ flags: "--all", help: "share every one, and those added later" }, ...PLAN_OPTIONS],
  async run(invocation) {
    const { home, args, options } = invocation;
    if (args.length > 1 || options.all) return await switchSharing("share", invocation);
    await list(home, args.length > 0 ? [parseKind(args[0])] : ["skills", "servers"], options);
  },
};

async function list(home: Home, kinds: ShareKind[], { json, dryRun }: SwitchOptions): Promise<void> {
  const isSharing = kinds.some((kind) => isInUse(home, kind));
  if (isSharing && !dryRun) await (await reachDaemon(home)).refresh();
  const overviews = await Promise.all(kinds.map(async (kind) => ({ kind, ...await overviewOf(home, kind) })));
  const problems = overviews.flatMap((overview) => [...overview.problems, ...overview.faults]);
  if (json) {
    const lists = overviews.map(({ kind, items }) => [kind, items.map((item) => toRecord(kind, item))]);
    return printJson({ ...Object.fromEntries(lists), problems });
  }
  const tables = overviews.map(({ kind, items }) =>
    items.length === 0
      ? `No agent has any ${kind}.`
      : formatTable([[kind.slice(0, -1), "from", "shared", "agents"], ...items.map(toRow)])
  );
  print(tables.join("\n\n"));
  if (problems.length > 0) printError(`\n${problems.map(formatProblem).join("\n")}`);
}

function toRecord(kind: ShareKind, { name, source, path, isShared, agents, note, tools }: Item): object {
  return {
    name,
    source,
    path,
    shared: isShared,
    agents,
    note: note ?? null,
    ...kind === "servers" && { tools: tools ?? null },
  };
}

function toRow({ name, source, isShared, agents, note, tools }: Item): string[] {
  const shared = !isShared ? "no" : tools === undefined ? "yes" : `yes, ${plural(tools, "tool")}`;
  const cells = [name, source, shared, `${agents.join(", ") || "none"}${note ? ` (it ${note})` : ""}`];
  return cells.map((cell) => cell.replace(/\s+/g, " "));
}
