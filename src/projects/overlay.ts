// Lays a project's list over the user's.
import { compareText } from "../base/text.ts";
import type { Catalog, Source, Tool } from "../catalog/types.ts";
import { isUpstream, serverOf } from "../servers/shared_server.ts";
import { withClaims } from "./claims.ts";
import type { ProjectList } from "./list.ts";

/** A project's tool wins over the user's of the same id, and its server over the user's of the same name. */
export function overlay(user: Catalog, { content: own, claims }: ProjectList): Catalog {
  const ownSources = new Set(own.sources.map(({ id }) => id));
  const ownIds = new Set([...own.tools, ...own.disabledTools].map(({ id }) => id));
  const isReplaced = (source: Source): boolean =>
    ownSources.has(source.id) || (isUpstream(source) && claims.names.includes(serverOf(source).reference.name));
  const usersSources = user.sources.filter((source) => !isReplaced(source))
    .map((source) => isUpstream(source) ? { ...source, owners: withClaims(serverOf(source), claims).owners } : source);
  const standing = new Set(usersSources.map(({ id }) => id));
  const joined = (users: Tool[], owns: Tool[]): Tool[] =>
    [...users.filter(({ id, source }) => !ownIds.has(id) && standing.has(source)), ...owns]
      .sort((a, b) => compareText(a.id, b.id));
  return {
    version: user.version,
    tools: joined(user.tools, own.tools),
    disabledTools: joined(user.disabledTools, own.disabledTools),
    shadowedTools: [...user.shadowedTools, ...own.shadowedTools],
    // The first to offer a prompt has its name.
    sources: [...own.sources, ...usersSources],
    problems: [...own.problems, ...user.problems],
    toolsDirs: [...new Set([...user.toolsDirs, ...own.toolsDirs])],
  };
}
