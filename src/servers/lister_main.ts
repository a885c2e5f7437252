// The lister role. lister.ts says what it is for.
import { openLock } from "../base/files.ts";
import { Home } from "../home/home.ts";
import { openParentChannel } from "../process/parent.ts";
import { onUnhandledError } from "../process/unhandled.ts";
import { listingKey } from "./definition.ts";
import { ServerFailure } from "./failure.ts";
import { EntryFollower } from "./follower.ts";
import type { ListerJob } from "./lister.ts";
import { isOutdated, isStale, listingPath, makeListingsFolder, readListing } from "./listings.ts";
import { recordFault } from "./recording.ts";
import { prepareStartup } from "./startup.ts";
import { Supervisor } from "./supervisor.ts";

/** A server lists some tools only for a client that can ask its user. A session that cannot gets its own copy's list. */
const ABLE_CLIENT = { elicitation: { form: {}, url: {} } };

export async function list({ home: root, reference, cwd, environment, variables, isForced }: ListerJob): Promise<void> {
  const home = new Home(root);
  makeListingsFolder(home);
  // The daemon, a command and ten agents may all ask at once. Those that had to wait go by what the first one found.
  using lock = openLock(`${listingPath(home, reference.key)}.lock`);
  const hadToWait = !lock.tryLockSync(true);
  if (hadToWait) await lock.lock(true);
  const known = readListing(home, reference.key);
  const isWanted = isForced || !known ||
    (known.fault ? !hadToWait || known.fault.needs : isOutdated(known) || (!hadToWait && isStale(known)));
  const entry = isWanted ? await new EntryFollower(home, reference).current().catch(() => undefined) : undefined;
  if (!entry) return;

  const user = { cwd, variables, environment: () => environment };
  const startup = await prepareStartup(home, entry, user, ABLE_CLIENT).catch((error) => {
    if (!(error instanceof ServerFailure)) throw error;
    recordFault(home, listingKey(entry), error.fault);
  });
  if (!startup) return;
  const supervisor = new Supervisor(home, reference.name, true);
  // It records the listing, or why there is none.
  await supervisor.start(startup).catch(() => {});
  await supervisor.close();
}

export function main(): void {
  onUnhandledError((report) => (console.error(report), Deno.exit(1)));
  // Its parent's guard kills it, after which the server's own guard takes the steps of a stop.
  openParentChannel<ListerJob>((job) => list(job).then(() => Deno.exit(0)), () => {});
}
