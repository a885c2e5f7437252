// The routes for the MCP Registry, which is contacted only when the user searches or picks a server.
import { UserError } from "../base/problem.ts";
import { oneLine } from "../base/text.ts";
import type { DaemonClient } from "../daemon/client/client.ts";
import type { RegistryServer } from "../servers/registry/client.ts";
import type { Launch } from "../servers/registry/server_json.ts";
import { projectIn } from "./applying.ts";
import type { InFolder } from "./protocol.ts";
import { addDrafts } from "./server_routes.ts";

/** It brings an HTTP client, which most visits to the page do not need. */
const fromRegistry = (): Promise<typeof import("../manage/servers/from_registry.ts")> =>
  import("../manage/servers/from_registry.ts");

interface Picked {
  /** As ID@VERSION. */
  release: string;
  transport?: string;
}

// deno-lint-ignore explicit-function-return-type explicit-module-boundary-types
export function registryRoutesFor(daemon: DaemonClient) {
  const { home } = daemon;

  async function find(
    { release, transport }: Picked,
  ): Promise<{ server: RegistryServer; launch: Launch; others: string[] }> {
    const { chooseLaunch, registryOf } = await fromRegistry();
    using registry = registryOf(home);
    const server = await registry.find(release);
    return { server, ...chooseLaunch(server, { values: {} }, transport) };
  }

  return {
    async searchRegistry({ text }: { text: string }) {
      const words = text.match(/\S+/g);
      if (!words) throw new UserError("Give a word to look for.");
      const { registryOf } = await fromRegistry();
      using registry = registryOf(home);
      const { servers, hasMore } = await registry.search(words);
      return { servers: servers.map(({ serverJson: _, ...server }) => server), hasMore };
    },
    async registryLaunch(pick: Picked) {
      const { launch, others } = await find(pick);
      return { transport: launch.transport, others, inputs: launch.inputs, entry: outline(launch) };
    },
    /** `shown` is the entry that `registryLaunch` gave. */
    async addFromRegistry(
      { name, values, shown, folder, ...pick }: Picked & InFolder & {
        name: string;
        values: Record<string, string>;
        shown: string;
      },
    ) {
      const [found, project] = [await find(pick), projectIn(home, folder)];
      if (outline(found.launch) !== shown) throw new UserError("It has changed since it was shown. Pick it again.");
      const { draftFromRegistry } = await fromRegistry();
      const draft = draftFromRegistry(name, found, { values }, { isForProject: !!project });
      return (await addDrafts(daemon, [[name, draft]], project))[0];
    },
  };
}

/** What would be run, with a gap for each value that is asked for. */
function outline(launch: Launch): string {
  const { command, args = [], url, env, headers } = launch.entryWith(({ name }) => `<${name}>`);
  return [
    String(url ?? [command, args].flat().join(" ")),
    ...Object.entries(Object(env)).map(([name, value]) => `env ${name}=${value}`),
    ...Object.entries(Object(headers)).map(([name, value]) => `header ${name}: ${value}`),
  ].map(oneLine).join("\n");
}
