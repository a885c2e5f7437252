// Sorts tools by where they come from, to tell a model what there is in few words.
import { basename } from "node:path";
import { compareText } from "../base/text.ts";
import type { Source, Tool } from "../catalog/types.ts";
import { isUpstream, serverOf } from "../servers/shared_server.ts";

/** The name of each server, by the id of its source. Any other source is a file. */
export type ServerNames = ReadonlyMap<string, string>;

export function serverNames(sources: Source[]): ServerNames {
  return new Map(sources.filter(isUpstream).map((source) => [source.id, serverOf(source).reference.name]));
}

/** By server, or by the first word of a file's name: "jira" for tool_jira_issues.ts. The largest comes first. */
export function groupTools(tools: Tool[], servers: ServerNames): [name: string, tools: Tool[]][] {
  const nameOf = ({ source }: Tool): string =>
    servers.get(source) ?? basename(source).replace(/^tool_/, "").split(/(?<=.)[-_. ]/, 1)[0];
  return [...Map.groupBy(tools, nameOf)].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || compareText(a, b));
}
