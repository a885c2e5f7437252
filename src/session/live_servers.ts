// How one caller's view of the shared servers differs from the catalog's.
import type { Catalog, Source, Tool } from "../catalog/types.ts";
import type { Environment } from "../home/environment.ts";
import type { Home } from "../home/home.ts";
import { isGivenTo, isUpstream, serverOf } from "../servers/shared_server.ts";

export class LiveServers {
  /** By source: the tools that this caller's own copy of a server has announced since it started. */
  readonly #announced = new Map<string, { launch: string; tools: Tool[] }>();
  readonly #helped = new Set<string>();

  constructor(private readonly home: Home, private readonly agent: string | undefined) {}

  /** With no tools, the catalog's stand again. Says whether that changes anything. */
  announce({ id, launch }: Source, tools: Tool[] | undefined): boolean {
    if (!tools) return this.#announced.get(id)?.launch === launch && this.#announced.delete(id);
    this.#announced.set(id, { launch, tools });
    return true;
  }

  /** The catalog's tools, disabled ones too, without the servers that the caller has itself. */
  toolsOf({ tools, disabledTools, sources }: Catalog): Tool[] {
    const owned = sources.filter((source) => isUpstream(source) && !isGivenTo(serverOf(source), this.agent));
    const changed = sources.filter(({ id, launch }) => this.#announced.get(id)?.launch === launch);
    const replaced = new Set([...owned, ...changed].map(({ id }) => id));
    const rest = [...tools, ...disabledTools].filter(({ source }) => !replaced.has(source));
    if (changed.length === 0) return rest;
    const taken = new Set(rest.map(({ id }) => id));
    const announced = changed.filter((source) => !owned.includes(source))
      .flatMap(({ id }) => this.#announced.get(id)!.tools);
    for (const tool of announced) {
      if (!taken.has(tool.id)) rest.push(tool);
      taken.add(tool.id);
    }
    return rest;
  }

  /**
   * The daemon takes no secrets from whoever woke it, so it cannot start a server whose variables are set only in the
   * user's shell. A caller that has them learns that server's tools for everyone.
   */
  async lendVariables({ sources }: Catalog, environment: () => Environment): Promise<boolean> {
    const stuck = sources.filter(({ needs, launch }) =>
      needs?.some((name) => Deno.env.has(name)) && !this.#helped.has(launch)
    );
    if (stuck.length === 0) return false;
    for (const { launch } of stuck) this.#helped.add(launch);
    const { learn } = await import("../servers/keeper.ts");
    await Promise.all(stuck.map((source) => learn(this.home, serverOf(source).reference, environment()).ended));
    return true;
  }
}
