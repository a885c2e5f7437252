// Knows our links again after state.json and its copy have both been lost.
import { basename, isAbsolute } from "node:path";
import { hasEntry } from "../agents/connection.ts";
import type { LocatedAgent } from "../agents/locate.ts";
import { resolveLinks } from "../base/files.ts";
import type { Home } from "../home/home.ts";
import type { State } from "../home/state.ts";
import { leadsTo } from "./links.ts";
import type { Links } from "./plan.ts";
import { inspectSkills } from "./sync.ts";

/** Of the agents that have our entry and no record, the links that are just as we would have made them. */
export async function findLostLinks(home: Home, state: State, agents: LocatedAgent[]): Promise<Links> {
  const folders = new Set<string>();
  for (const located of agents.filter(({ agent, skills }) => !state.agents[agent.name] && skills.length > 0)) {
    if (await hasEntry(located).catch(() => false)) folders.add(resolveLinks(located.skills[0]));
  }
  if (folders.size === 0) return new Map();
  const { skills } = inspectSkills(home, { include: [], exclude: [] }, state);
  return new Map(
    skills.flatMap(({ origin, sightings }) =>
      sightings.filter(({ root, route, path }) =>
        path !== origin.path && folders.has(root.path) && route.names.join("/") === basename(origin.path) &&
        leadsTo(path, origin.realPath) && isAbsolute(Deno.readLinkSync(path))
      ).map(({ path }) => [path, origin.realPath])
    ),
  );
}
