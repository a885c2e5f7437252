// What the daemon and the catalog know of a shared server: where its definition is, and nothing that is in it.
import type { ToolFilter } from "../agents/dialect.ts";
import { matcher } from "../base/glob.ts";
import { LIMITS } from "../base/limits.ts";
import type { DescribedSource, Source, Tool } from "../catalog/types.ts";
import type { InProject } from "./definition.ts";
import type { Offer } from "./offer.ts";

const UPSTREAM_RUNTIME = "upstream";

/** This is the `launch` of its source. */
export interface ServerReference {
  name: string;
  /** The agent whose definition is used, and the file that holds it. */
  agent: string;
  config: string;
  project?: InProject;
  /** Changes whenever the definition does. */
  key: string;
  /** One from each agent that has the server and hides some of its tools. */
  filters: ToolFilter[];
  callSeconds?: number;
  /** The only agents that get it, where it is not shared with all. */
  onlyFor?: string[];
}

export interface SharedServer {
  reference: ServerReference;
  /** The agents that have it themselves, even switched off, that have another of its name, or that opted out. */
  owners: string[];
}

export function isGivenTo({ reference: { onlyFor }, owners }: SharedServer, agent: string | undefined): boolean {
  return !owners.includes(agent!) && (onlyFor?.includes(agent!) ?? true);
}

export function isUpstream({ runtime }: Pick<Source, "runtime">): boolean {
  return runtime === UPSTREAM_RUNTIME;
}

function sourceIdOf({ config, name, project }: ServerReference): string {
  // One file holds the local scopes of all projects.
  return `${config}#${project?.isLocal ? `${project.root}#` : ""}${name}`;
}

export function serverOf({ launch, owners = [] }: Source): SharedServer {
  return { reference: JSON.parse(launch), owners };
}

/** Tests a server's own name for a tool against every filter. */
export function shownBy(...filters: ToolFilter[]): (toolName: string) => boolean {
  const compiled = filters.map((rules) =>
    rules.map(([pattern, isShown]) => ({ matches: matcher([pattern]), isShown }))
  );
  return (name) => compiled.every((rules) => rules.findLast(({ matches }) => matches(name))?.isShown ?? true);
}

/** How the ids of a server's tools begin. */
export function idPrefix(serverName: string): string {
  // The built-in tools have `discovery_` to themselves.
  return `${serverName.replace(/[^\w-]/g, "_").slice(0, 32)}_`.replace(/^discovery_/, "discovery-");
}

/** The tools of a listing that the server's owners do not hide. */
export function offeredTools(reference: ServerReference, tools: Tool[]): Tool[] {
  const { filters, callSeconds = LIMITS.serverCallSeconds } = reference;
  const isShown = shownBy(...filters);
  return tools.filter(({ binding }) => isShown(JSON.parse(binding)))
    .map((tool) => ({ ...tool, source: sourceIdOf(reference), timeoutSeconds: callSeconds }));
}

export function describeServer(
  { reference, owners }: SharedServer,
  { tools, offer }: { tools: Tool[]; offer?: Offer },
  needs: string[],
): DescribedSource {
  const source: Source = {
    id: sourceIdOf(reference),
    runtime: UPSTREAM_RUNTIME,
    files: [],
    lastModified: tools[0]?.lastModified ?? 0,
    // Even a server that failed is tried again by the next call.
    broken: false,
    problems: [],
    launch: JSON.stringify(reference),
    owners,
    needs,
    offer: offer && JSON.stringify(offer),
  };
  return { source, tools: offeredTools(reference, tools) };
}
