// Which tools are listed where not all fit.
import type { Tool } from "../catalog/types.ts";
import { groupTools, type ServerNames } from "./groups.ts";

const MOST_KINDS = 25;

export interface Preferences {
  isPinned(id: string): boolean;
  servers: ServerNames;
  /** The files and servers of the session's project. */
  projectSources: ReadonlySet<string>;
  /** Of late, by id. */
  calls: ReadonlyMap<string, number>;
}

/** Those that most deserve a place come first. */
export function byPreference(tools: Tool[], { isPinned, servers, projectSources, calls }: Preferences): Tool[] {
  const turns = new Map(groupTools(tools, servers).flatMap(([, members]) => members.map((tool, turn) => [tool, turn])));
  const meritsOf = (tool: Tool): number[] => [
    Number(isPinned(tool.id)),
    Number(!servers.has(tool.source)),
    // Below that, so that a project's large server does not push out the user's own files.
    Number(projectSources.has(tool.source)),
    calls.get(tool.id) ?? 0,
    // One from each group in turn, so that the places do not all go to aws_*.
    -turns.get(tool)!,
  ];
  return tools.map((tool) => ({ tool, merits: meritsOf(tool) }))
    .sort((a, b) => b.merits.map((merit, index) => merit - a.merits[index]).find(Boolean) ?? 0).map(({ tool }) => tool);
}

/** Names the servers and files that tools come from: "github, slack, notes". */
export function kindsOf(tools: Tool[], servers: ServerNames): string {
  const names = groupTools(tools, servers).map(([name]) => name.slice(0, 32));
  return names.slice(0, MOST_KINDS).join(", ") + (names.length > MOST_KINDS ? " and more" : "");
}
