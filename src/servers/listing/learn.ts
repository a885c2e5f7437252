// Learns what a server offers, by starting it once. Nothing else writes the listing that everyone is shown. Commands
// and sessions call this themselves, and the daemon has a child do it, to keep servers' secrets out of its own memory.
import { homedir } from "node:os";
import { openLock, statOf } from "../../base/files.ts";
import { messageOf } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";
import { sleep } from "../../base/waiting.ts";
import type { Environment } from "../../home/dotenv.ts";
import { ToolEnvironment } from "../../home/environment.ts";
import { expandPath, type Home } from "../../home/home.ts";
import { SettingsFile } from "../../home/settings.ts";
import { owningProject } from "../../trust/admit.ts";
import { findProject } from "../../trust/project.ts";
import { listingKey, type ServerEntry } from "../config/definition.ts";
import { EntryFollower } from "../config/follower.ts";
import { ServerFailure } from "../failure.ts";
import { fileEntry } from "../server_file.ts";
import type { ServerReference } from "../shared_server.ts";
import { prepareStartup, type Startup } from "../startup.ts";
import { IsThisProgram, Supervisor } from "../supervisor.ts";
import { folderKey, forgetFolderListings } from "./folder_listings.ts";
import {
  isOutdated,
  isStale,
  type Listing,
  listingPath,
  makeListingsFolder,
  readListing,
  writeListing,
} from "./listings.ts";

/** Servers that start together may all be downloading themselves. Tool files have a queue of their own. */
const MOST_AT_ONCE = 4;
const LOCK_RETRY_MS = 25;
/** A server lists some tools only for a client that can ask its user. A session that cannot gets its own copy's list. */
const ABLE_CLIENT = { elicitation: { form: {}, url: {} }, isModern: true };

export interface LearnOptions {
  /** The caller's environment, which a definition may refer to. */
  variables: Environment;
  /** Left out: where it was last listed, else the user's home folder. */
  cwd?: string;
  /** Also ask a server that failed, or whose list has expired, unless someone has asked it since this time. */
  retriesSince?: number;
  /** Ask the server even if its listing is up to date. */
  isForced?: boolean;
  signal?: AbortSignal;
}

const underway = new Set<Promise<unknown>>();

/** Gives what is known afterwards. Once the signal fires, it stops the server and records nothing. */
export async function learnServer(
  home: Home,
  reference: ServerReference,
  options: LearnOptions,
): Promise<Listing | undefined> {
  if (reference.file) return await learnUnderLock(home, reference, options);
  const known = readListing(home, reference.key);
  if (!isWanted(known, options)) return known;
  while (underway.size >= MOST_AT_ONCE) await Promise.race(underway);
  const learning = learnUnderLock(home, reference, options);
  const ended: Promise<unknown> = learning.catch(() => {}).then(() => underway.delete(ended));
  underway.add(ended);
  return await learning;
}

function isWanted(known: Listing | undefined, { isForced, retriesSince = 0, variables }: LearnOptions): boolean {
  if (isForced || !known || isOutdated(known) || known.fault?.needs?.some((name) => name in variables)) return true;
  return (known.learnedAt ?? 0) < retriesSince && (known.fault !== undefined || isStale(known));
}

/** The daemon, a command and ten agents may all ask at once. Those that had to wait go by what the first one found. */
async function learnUnderLock(
  home: Home,
  reference: ServerReference,
  options: LearnOptions,
): Promise<Listing | undefined> {
  const { signal } = options;
  makeListingsFolder(home);
  using lock = openLock(`${listingPath(home, reference.key)}.lock`);
  while (!signal?.aborted && !lock.tryLockSync(true)) await sleep(LOCK_RETRY_MS);
  const known = readListing(home, reference.key);
  if (signal?.aborted || !isWanted(known, options)) return known;

  const readEntry = async (): Promise<ServerEntry> =>
    reference.file ? fileEntry(reference.file, home) : await new EntryFollower(home, reference).current();
  const entry = await readEntry().catch(() => undefined);
  if (!entry) return known;
  const folder = [options.cwd, known?.folder].find((path) => path && statOf(path)?.isDirectory);
  const supervisor = new Supervisor(home, reference.name);
  const stop = (): Promise<void> => supervisor.close();
  signal?.addEventListener("abort", stop);
  try {
    const found = await ask(supervisor, home, entry, folder, options.variables);
    if (signal?.aborted) return known;
    // A server that fails keeps the tools that it had.
    const listing = { tools: [], rejected: [], ...found.fault && known, ...found, learnedAt: Date.now() };
    return publishListing(home, listingKey(entry), listing, entry.file || found.fault ? undefined : folder);
  } finally {
    signal?.removeEventListener("abort", stop);
    await stop();
  }
}

async function ask(
  supervisor: Supervisor,
  home: Home,
  entry: ServerEntry,
  folder: string | undefined,
  variables: Environment,
): Promise<Partial<Listing>> {
  const environment = (file?: string): Environment =>
    new ToolEnvironment(home, variables)
      .read(new SettingsFile(home).read().settings, file && owningProject(file, home)?.dotenv).variables;
  let startup: Startup | undefined;
  try {
    startup = await prepareStartup(home, entry, { cwd: folder ?? homedir(), variables, environment }, ABLE_CLIENT);
    return (await supervisor.start(startup)).listing;
  } catch (error) {
    if (error instanceof IsThisProgram) return { isSelf: true };
    const fault = error instanceof ServerFailure
      ? error.fault
      : { reason: `was not started. ${messageOf(error)}`, hint: "Run `mcp-discovery check` to try again." };
    const hint = startup && !folder && folderHint(startup) || fault.hint;
    // With its scripts recorded, the next edit of one has the server asked again.
    return { fault: { ...fault, hint }, scripts: startup?.scripts };
  }
}

/** Only the user may choose another folder: a session's could be a repository that nobody has trusted. */
function folderHint({ endpoint, entry }: Startup): string | undefined {
  const namesOwnFolder = endpoint.transport === "stdio" &&
    endpoint.args.some((arg) => expandPath(arg.replace(/^--?[\w-]+=/, ""), endpoint.cwd) === endpoint.cwd);
  if (!namesOwnFolder || entry.project) return undefined;
  return "It was tried in your home folder. If it needs a project's, run " +
    `\`mcp-discovery server restart ${shellWord(entry.name)}\` there, once.`;
}

/** What a server said in a project's folder is that project's. Its tools are shown everywhere, or none could be called. */
function publishListing(home: Home, key: string, listing: Listing, folder: string | undefined): Listing {
  if (!listing.fault) forgetFolderListings(home, key);
  if (folder !== undefined && listing.offer) {
    writeListing(home, folderKey(key, findProject(folder, home)?.root ?? folder), listing);
    listing = { ...listing, folder, offer: { ...listing.offer, instructions: undefined, resources: [] } };
  }
  writeListing(home, key, listing);
  return listing;
}
