// Lays a project's list over the user's.
import { compareText } from "../base/text.ts";
import type { Catalog, Tool } from "../catalog/types.ts";
import type { ProjectList } from "./list.ts";

/** A project's tool wins over the user's of the same id. */
export function overlay(user: Catalog, { content: own }: ProjectList): Catalog {
  const ownSources = new Set(own.sources.map(({ id }) => id));
  const ownIds = new Set([...own.tools, ...own.disabledTools].map(({ id }) => id));
  const stands = ({ id, source }: Tool): boolean => !ownIds.has(id) && !ownSources.has(source);
  const joined = (users: Tool[], owns: Tool[]): Tool[] =>
    [...users.filter(stands), ...owns].sort((a, b) => compareText(a.id, b.id));
  return {
    version: user.version,
    tools: joined(user.tools, own.tools),
    disabledTools: joined(user.disabledTools, own.disabledTools),
    shadowedTools: [...user.shadowedTools, ...own.shadowedTools],
    sources: [...user.sources.filter(({ id }) => !ownSources.has(id)), ...own.sources],
    problems: [...own.problems, ...user.problems],
    toolsDirs: [...new Set([...user.toolsDirs, ...own.toolsDirs])],
  };
}
