// Signing in to remote servers, and out of them.
import { attempt, removeFile, writeAtomically } from "../base/files.ts";
import { didYouMean } from "../base/nearest.ts";
import { type Problem, ProblemError, UserError } from "../base/problem.ts";
import { CatalogReader } from "../catalog/reader.ts";
import { DaemonClient } from "../daemon/client.ts";
import { type Environment, ToolEnvironment } from "../home/environment.ts";
import type { Home } from "../home/home.ts";
import { selectionOf } from "../home/selection.ts";
import { SettingsFile } from "../home/settings.ts";
import { readState } from "../home/state.ts";
import { type RemoteServer, type ServerEntry } from "../servers/definition.ts";
import { resolve } from "../servers/endpoint.ts";
import { faultMessage, ServerFailure } from "../servers/failure.ts";
import { takeInventory } from "../servers/inventory.ts";
import { startLister } from "../servers/lister.ts";
import { listingPath, listingProblems, readListing, restartPath } from "../servers/listings.ts";
import type { Login } from "../servers/oauth/login.ts";
import { TokenFile } from "../servers/oauth/token_file.ts";
import { serverOwners } from "../servers/own_list.ts";
import { remoteFetch } from "../servers/remote_fetch.ts";
import { isUpstream, offeredTools, serverOf, type SharedServer } from "../servers/shared_server.ts";

export interface SignedIn {
  name: string;
  issuer: string;
  scopes: string[];
  /** How many tools it now offers. Null for a server that is not shared. */
  tools: number | null;
  problems: Problem[];
}

export interface SignIn extends Omit<Login, "done"> {
  /** Resolves once open sessions have the server's tools. Rejects with a `UserError`. */
  done: Promise<SignedIn>;
}

export interface SignedOut {
  name: string;
  wasSignedIn: boolean;
  /** The vendor has confirmed that the tokens are void. They are deleted here either way. */
  isRevoked: boolean;
}

/** Gives the address to send the user's browser to, and opens nothing. Throws a `UserError`. */
export async function beginSignIn(home: Home, name: string): Promise<SignIn> {
  home.create();
  const { remote, shared } = await findRemoteServer(home, name);
  const { beginLogin } = await import("../servers/oauth/login.ts");
  const network = remoteFetch(environmentOf(home));
  const login = await beginLogin(home, name, remote, network.fetch).catch((
    error,
  ) => (network.close(), Promise.reject(error)));
  const done = login.done.finally(network.close).then(async (granted): Promise<SignedIn> => {
    if (shared) await listAgain(home, shared);
    const listing = shared && readListing(home, shared.reference.key);
    const tools = listing ? offeredTools(shared.reference, listing.tools).length : null;
    return { name, ...granted, tools, problems: listing ? listingProblems(shared.reference, listing) : [] };
  });
  return { ...login, done };
}

export async function signOut(home: Home, name: string): Promise<SignedOut> {
  home.create();
  const { remote, shared } = await findRemoteServer(home, name);
  const file = new TokenFile(home, remote.url);
  let { grant } = file.read();
  await file.update((record) => (grant = record.grant, {}));
  if (!grant) return { name, wasSignedIn: false, isRevoked: false };
  const { revokeGrant } = await import("../servers/oauth/grants.ts");
  const network = remoteFetch(environmentOf(home));
  const isRevoked = await revokeGrant(grant, network.fetch).finally(network.close);
  if (shared) {
    // A server that fails keeps its last tools, but these were that account's.
    removeFile(listingPath(home, shared.reference.key));
    await listAgain(home, shared);
  }
  return { name, wasSignedIn: true, isRevoked };
}

/** Goes by the stored tokens, and asks nobody. Undefined for a server that is not known to want a sign-in. */
export function isSignedIn(home: Home, entry: ServerEntry): boolean | undefined {
  const remote = attempt(() => remoteOf(home, entry));
  if (!remote || remote.headers.authorization) return undefined;
  const { grant, challenge } = new TokenFile(home, remote.url).read();
  if (grant) return grant.refreshToken !== undefined || Date.now() < (grant.renewAt ?? Infinity);
  return challenge || entry.announcesSignIn ? false : undefined;
}

/** It names the proxy and the certificates that calls to a server use. */
function environmentOf(home: Home): Environment {
  return new ToolEnvironment(home).read(new SettingsFile(home).read().settings).variables;
}

/** What a server offers depends on who is signed in, so its sessions are ended too. */
async function listAgain(home: Home, { reference }: SharedServer): Promise<void> {
  writeAtomically(restartPath(home, reference.key), String(Date.now()));
  await startLister(home, {
    reference,
    environment: environmentOf(home),
    variables: Deno.env.toObject(),
    isForced: true,
  }).ended;
  await new DaemonClient(home).refresh();
}

async function findRemoteServer(
  home: Home,
  name: string,
): Promise<{ remote: RemoteServer<string>; shared?: SharedServer }> {
  const { settings, problems } = new SettingsFile(home).read();
  if (!settings) throw new ProblemError(problems[0]);
  const reader = new CatalogReader(home);
  const previous = reader.current().sources.filter(isUpstream).map(serverOf);
  reader.close();
  const { servers } = await takeInventory(
    serverOwners(home, readState(home)),
    selectionOf(settings, "servers"),
    previous,
  );
  const named = servers.filter(({ entries }) => entries.some((entry) => entry.name === name));
  const server = named.find(({ shared }) => shared?.reference.name === name) ?? named[0];
  if (!server) {
    const suggestion = didYouMean(name, servers.map(({ origin }) => origin.name));
    throw new UserError(`There is no server "${name}".${suggestion || " See `mcp-discovery server list`."}`);
  }
  // Of the agents that have it, perhaps only one was given a client id.
  const hasSettings = ({ definition }: ServerEntry): boolean => definition !== undefined && "oauth" in definition;
  const entry = [server.origin, ...server.entries].find(hasSettings) ?? server.origin;
  return { remote: remoteOf(home, entry), shared: server.shared };
}

function remoteOf(home: Home, { name, definition, obstacle, variablesFile }: ServerEntry): RemoteServer<string> {
  if (!definition) throw new UserError(`The server "${name}" ${obstacle}.`);
  if (definition.transport === "stdio") {
    throw new UserError(`The server "${name}" is a program on this machine. Only a server with a URL has a sign-in.`);
  }
  try {
    return resolve(definition, variablesFile, { home, cwd: Deno.cwd(), caller: Deno.env.toObject() })
      .endpoint as RemoteServer<string>;
  } catch (error) {
    if (!(error instanceof ServerFailure)) throw error;
    throw new UserError(`${faultMessage(name, error.fault)}\n  ${error.fault.hint}`);
  }
}
