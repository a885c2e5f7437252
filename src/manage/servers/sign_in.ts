// Signing in to remote servers, and out of them.
import { removeFile } from "../../base/files.ts";
import { type Problem, UserError } from "../../base/problem.ts";
import { DaemonClient } from "../../daemon/client/client.ts";
import type { Environment } from "../../home/environment.ts";
import type { Home } from "../../home/home.ts";
import { SettingsFile } from "../../home/settings.ts";
import type { Network } from "../../servers/client/http/network.ts";
import { accountOf } from "../../servers/client/oauth/account.ts";
import { migrateSignIns } from "../../servers/client/oauth/inherited.ts";
import type { Granted, Login } from "../../servers/client/oauth/login.ts";
import { type Grant, TokenFile } from "../../servers/client/oauth/token_file.ts";
import { withCommandsRun } from "../../servers/config/command_values.ts";
import type { RemoteServer, ServerEntry } from "../../servers/config/definition.ts";
import { serverEnvironment } from "../../servers/config/inheritance.ts";
import { referenceOf } from "../../servers/config/inventory.ts";
import { explainFault, ServerFailure } from "../../servers/failure.ts";
import { listingPath, listingProblems, readListing } from "../../servers/listing/listings.ts";
import { offeredTools, type ServerReference } from "../../servers/shared_server.ts";
import type { Project } from "../../trust/project.ts";
import { findServer } from "./find_server.ts";
import { restartServer } from "./running.ts";
import { remoteOf, surroundingsHere } from "./sign_in_state.ts";

export interface SignedIn extends Granted {
  name: string;
  /** How many tools it now offers. Null for an agent's server that is not shared. */
  tools: number | null;
  problems: Problem[];
}

export interface SignIn extends Omit<Login, "done"> {
  /** Resolves once open sessions have the server's tools. Rejects with a `UserError`. */
  done: Promise<SignedIn>;
}

export interface SignedOut {
  wasSignedIn: boolean;
  /** Why the vendor has not confirmed that the tokens are void, as a sentence. They are deleted here either way. */
  whyNotRevoked?: string;
}

interface Found {
  remote: RemoteServer<string>;
  file: TokenFile;
  /** It names the proxy and the certificates that calls to the server use. */
  environment: Environment;
  reference?: ServerReference;
}

/** Gives the address to send the user's browser to, and opens nothing. Throws a `UserError`. */
export async function beginSignIn(home: Home, name: string, project?: Project): Promise<SignIn> {
  home.create();
  const { remote, file, environment, reference } = await findRemoteServer(home, name, project);
  const { beginLogin } = await import("../../servers/client/oauth/login.ts");
  const network = await openNetwork(home, environment, remote);
  const login = await beginLogin(file, name, remote, network.fetch).catch((error) => {
    network.close();
    throw error;
  });
  const done = login.done.finally(() => network.close()).then(async (granted): Promise<SignedIn> => {
    if (reference) await listAgain(home, reference, project);
    const listing = reference && readListing(home, reference.key);
    const tools = listing ? offeredTools(reference, listing.tools).length : null;
    return { name, ...granted, tools, problems: listing ? listingProblems(reference, listing) : [] };
  });
  return { ...login, done };
}

export async function signOut(home: Home, name: string, project?: Project): Promise<SignedOut> {
  home.create();
  const { remote, file, environment, reference } = await findRemoteServer(home, name, project);
  const wasSignedIn = file.read().grant !== undefined;
  const grant = await file.replace(undefined);
  if (!wasSignedIn) return { wasSignedIn };
  const whyNotRevoked = grant
    ? await revoke(grant, await openNetwork(home, environment, remote))
    : "Another server at that address still uses them.";
  if (reference) {
    // A server that fails keeps its last tools, but these were that account's.
    removeFile(listingPath(home, reference.key));
    await listAgain(home, reference, project);
  }
  return { wasSignedIn, whyNotRevoked };
}

async function revoke(grant: Grant, network: Network): Promise<string | undefined> {
  const { revokeGrant } = await import("../../servers/client/oauth/grants.ts");

  return await revokeGrant(grant, network.fetch).finally(() => network.close());
}

async function openNetwork(home: Home, environment: Environment, { caFile }: RemoteServer<string>): Promise<Network> {
  const { Network } = await import("../../servers/client/http/network.ts");
  return new Network(home, environment, caFile);
}

/** What a server offers depends on who is signed in, so its sessions are ended too. */
async function listAgain(home: Home, reference: ServerReference, project: Project | undefined): Promise<void> {
  const daemon = new DaemonClient(home);
  if (await daemon.start()) await restartServer(daemon, reference.name, reference.project && project?.root);
}

async function findRemoteServer(home: Home, name: string, project: Project | undefined): Promise<Found> {
  await migrateSignIns(home);
  const server = await findServer(home, name, project);
  // Of the agents that have it, perhaps only one was given a client id.
  const hasSettings = ({ definition }: ServerEntry): boolean => definition !== undefined && "oauth" in definition;
  const entry = [server.origin, ...server.entries].find(hasSettings) ?? server.origin;
  try {
    const around = await withCommandsRun(entry, surroundingsHere(home, entry));
    const remote = remoteOf(entry, around);
    const environment = serverEnvironment(entry, around, new SettingsFile(home).read().settings);
    const file = new TokenFile(home, accountOf(server.origin), remote.url);
    return { remote, file, environment, reference: referenceOf(server) };
  } catch (error) {
    if (!(error instanceof ServerFailure)) throw error;
    throw new UserError(explainFault(name, error.fault));
  }
}
