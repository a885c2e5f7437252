// The sessions that are open, and the servers that run for them.
import { homedir } from "node:os";
import { didYouMean } from "../../base/nearest.ts";
import { UserError } from "../../base/problem.ts";
import { sleep } from "../../base/waiting.ts";
import type { ServedSource } from "../../catalog/types.ts";
import type { DaemonClient } from "../../daemon/client/client.ts";
import type { Home } from "../../home/home.ts";
import { hubStatuses } from "../../hub/control.ts";
import type { HubStatus } from "../../hub/protocol.ts";
import { memoryOfTrees } from "../../process/descendants.ts";

import { learnServer } from "../../servers/listing/learn.ts";
import { type Listing, readListing, restartPath } from "../../servers/listing/listings.ts";
import { isServed, isUpstream, serverOf, type ServerReference, shortNameOf } from "../../servers/shared_server.ts";
import { Toolbox } from "../../session/toolbox.ts";
import { serversIn } from "../refresh.ts";
import { unsharedServers } from "./unshared.ts";

/** Time for a server to finish its requests, and then to be stopped. */
const ENDING_MS = 8000;

export interface Running {
  /** The PIDs of hubs that do not answer, whose sessions and servers are unknown. */
  silent_hubs: number[];
  /** Those of the hub. A standalone one is known only to itself. */
  sessions: HubStatus["sessions"];
  /** `memory_bytes` counts all that the server has started. It is null for a remote one. */
  servers: (HubStatus["servers"][number] & { memory_bytes: number | null })[];
}

export async function whatIsRunning(home: Home): Promise<Running> {
  const { answered: hubs, silent } = await hubStatuses(home);
  const servers = hubs.flatMap((hub) => hub.servers);
  const memory = memoryOfTrees(servers.flatMap(({ pid }) => pid ?? []));
  return {
    silent_hubs: silent,
    sessions: hubs.flatMap((hub) => hub.sessions),
    servers: servers.map((server) => ({ ...server, memory_bytes: memory.get(server.pid!) ?? null })),
  };
}

/** Ends every running copy of a server, and learns again what it offers. Each session's next request starts it. */
export async function restartServer(client: DaemonClient, name: string, cwd?: string): Promise<Listing | undefined> {
  const toolbox = new Toolbox(client, { cwd });
  const { daemon } = toolbox;
  const { home } = daemon;
  await daemon.refresh();
  const references = [...serversIn(toolbox), ...serverFilesIn(toolbox).map((source) => serverOf(source).reference)];
  const reference = references.find((candidate) => shortNameOf(candidate) === name) ??
    (await unsharedServers(home)).find((candidate) => candidate.name === name);
  if (!reference) {
    const suggestion = didYouMean(name, references.map(shortNameOf));
    throw new UserError(`No server "${name}" is in use.${suggestion}\n  \`mcp-discovery server list\` shows them all.`);
  }
  const copies = (await whatIsRunning(home)).servers.flatMap((server) =>
    server.name === reference.name && (server.project ?? undefined) === reference.project?.root ? server.pid ?? [] : []
  );
  Deno.writeTextFileSync(restartPath(home, reference.key), String(Date.now()), { mode: 0o600 });
  // A copy may hold a port that the next one needs.
  const deadline = performance.now() + ENDING_MS;
  while (memoryOfTrees(copies).size > 0 && performance.now() < deadline) await sleep(100);
  await learnAgain(toolbox, reference);
  await retryReference(toolbox, reference, cwd);
  await daemon.refresh();
  return readListing(home, reference.key);
}

/** A local server that failed in the home folder may need a project's, as `mcp-server-git --repository .` does. */
export async function retryInFolder(client: DaemonClient, name: string, cwd: string | undefined): Promise<void> {
  const toolbox = new Toolbox(client, { cwd });
  const reference = serversIn(toolbox).find((candidate) => candidate.name === name);
  if (reference) await retryReference(toolbox, reference, cwd);
}

async function retryReference(toolbox: Toolbox, reference: ServerReference, cwd: string | undefined): Promise<void> {
  if (reference.project || reference.file || cwd === undefined || cwd === homedir()) return;
  const { fault } = readListing(toolbox.daemon.home, reference.key) ?? {};
  if (!fault?.mayNeedFolder) return;
  await learnAgain(toolbox, reference, cwd);
  await toolbox.daemon.refresh();
}

/** The tool files in a toolbox's folder that are whole servers. */
export function serverFilesIn({ daemon }: Toolbox): ServedSource[] {
  return daemon.catalog().sources.filter(isServed).filter((source) => !isUpstream(source));
}

async function learnAgain({ daemon, variables }: Toolbox, reference: ServerReference, cwd?: string): Promise<void> {
  await learnServer(daemon.home, reference, { variables, cwd, isForced: true });
}
