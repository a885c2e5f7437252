// The routes for adding servers and looking after them.
import { attempt } from "../base/files.ts";
import { UserError } from "../base/problem.ts";
import type { DaemonClient } from "../daemon/client/client.ts";
import { planEntriesForRules } from "../manage/adopt/entries_for_rules.ts";
import { removeEverywhere } from "../manage/moving/remove.ts";
import { applyFollowUp } from "../manage/plan.ts";
import { refreshServers } from "../manage/refresh.ts";
import { changeTarget } from "../manage/servers/change_target.ts";
import { findServer } from "../manage/servers/find_server.ts";
import { type Draft, saveServer } from "../manage/servers/own_servers.ts";
import { planAsking } from "../manage/servers/passing_on.ts";
import { restartServer } from "../manage/servers/running.ts";
import { setServerValues } from "../manage/servers/set_values.ts";
import { beginSignIn, type SignIn, signOut } from "../manage/servers/sign_in.ts";
import { draftTypedServers, inputsOf, type TypedServer } from "../manage/servers/typed_servers.ts";
import { listUnshared } from "../manage/servers/unshared.ts";
import { idOf, itemsIn, withId } from "../manage/sharing/item_rows.ts";
import { trustOwnServer } from "../manage/trust/trust.ts";
import { referenceOf, type Server } from "../servers/config/inventory.ts";
import { isOwn } from "../servers/config/own_list.ts";
import { summaryOf } from "../servers/config/summary.ts";
import { storedNames, storedValues, variablesUsedBy } from "../servers/config/variables.ts";
import { explainFault } from "../servers/failure.ts";
import { Toolbox } from "../session/toolbox.ts";
import { Project } from "../trust/project.ts";
import { projectIn } from "./applying.ts";
import type { InFolder, Reply } from "./protocol.ts";

/** One server among any of its name. `folder` is the project that it belongs to. */
export interface ServerRef extends InFolder {
  id: string;
  name: string;
}

/** For servers that have just been added or shared. They may need a download, so the page shows how their start goes. */
export async function bringIntoUse(daemon: DaemonClient, names: string[], folder: string | undefined): Promise<void> {
  for (const name of names) refreshServers(daemon, name, folder).catch(() => {});
  // An agent's config that cannot be edited is on the overview, and the server works for the other agents.
  await applyFollowUp(daemon.home, await planAsking(daemon.home));
}

/** Saves servers and brings them into use. Gives their ids. */
export async function addDrafts(
  daemon: DaemonClient,
  drafts: [string, Draft][],
  project: Project | undefined,
): Promise<string[]> {
  const { home } = daemon;
  const names = drafts.map(([name]) => name);
  for (const [name, draft] of drafts) await saveServer(home, name, draft, project);
  for (const name of names) {
    if (project) await trustOwnServer(home, project, name);
    else await applyFollowUp(home, await planEntriesForRules(home, name));
  }
  await bringIntoUse(daemon, names, project?.root);
  return names.map((name) => idOf({ name, path: (project ?? home).config, project: project?.root }));
}

// deno-lint-ignore explicit-function-return-type explicit-module-boundary-types
export function serverRoutesFor(daemon: DaemonClient) {
  const { home } = daemon;
  const signIns = new Map<string, SignIn>();

  /** Values, sign-ins and restarts go by a server's name, so the name must still mean this server. */
  async function confirm({ id, name, folder }: ServerRef): Promise<Server> {
    const server = await findServer(home, name, projectIn(home, folder));
    const { config, project } = server.origin;
    if (idOf({ name: server.origin.name, path: config, project: project?.root }) === id) return server;
    throw new UserError(`The name "${name}" now means the server in ${config}. Nothing was changed.`);
  }

  /** The row of a shared server shows its fault. That of one that only named entries run does not. */
  async function restart({ origin: { name }, shared }: Server, folder: string | undefined): Promise<void> {
    const { fault } = await restartServer(daemon, name, folder) ?? {};
    if (fault && !shared) throw new UserError(explainFault(name, fault));
  }

  return {
    inputsOfServers: inputsOf,
    async addServers({ folder, ...typed }: TypedServer & InFolder) {
      const project = projectIn(home, folder);
      return await addDrafts(daemon, await draftTypedServers(home, typed, project), project);
    },
    async removeServer({ id, folder }: ServerRef) {
      const project = projectIn(home, folder);
      const { name } = withId(await itemsIn(home, "servers", project), id);
      const { backup } = await removeEverywhere(home, name, project);
      await new Toolbox(daemon, { cwd: folder }).daemon.refresh();
      return { backup };
    },
    restartServer: async (server: ServerRef) => await restart(await confirm(server), server.folder),
    listUnshared: ({ names }: { names: string[] }) => listUnshared(home, names),
    /** `shown` is the command or the address that the edit began from. */
    async changeTarget({ text, shown, ...server }: ServerRef & { text: string; shown: string }) {
      const found = await confirm(server);
      const { origin, origin: { name, definition } } = found;
      if (!isOwn(origin) || !referenceOf(found) || !definition || summaryOf(definition) !== shown) {
        throw new UserError(`The server "${name}" has changed since it was shown. Nothing was changed.`);
      }
      const project = projectIn(home, server.folder);
      changeTarget(home, name, text, project);
      if (project) await trustOwnServer(home, project, name);
      await restart(found, server.folder);
    },

    /** Only names: a value never goes back to the page. */
    async serverValues(server: ServerRef) {
      const { origin } = await confirm(server);
      const stored = storedNames(home, origin);
      const wanted = variablesUsedBy(origin.definition);
      return [...new Set([...wanted, ...stored])].map((name) => ({ name, isStored: stored.includes(name) }));
    },
    /** With no `value`, it removes the one that is stored. */
    async setServerValue({ variable, value, ...server }: ServerRef & { variable: string; value?: string }) {
      if (value === "") throw new UserError("No value was given. Nothing was changed.");
      const found = await confirm(server);
      const { origin } = found;
      const old = attempt(() => storedValues(home, origin))?.[variable];
      // The page never shows the old value, so nobody can know that it is a whole header.
      const lacksScheme = typeof old === "string" && /^bearer /i.test(old) && /^[^\s:]+$/.test(value ?? "");
      setServerValues(home, origin, { [variable]: lacksScheme ? `Bearer ${value}` : value });
      if (referenceOf(found)) await restart(found, server.folder);
    },

    /** Its one event is the address to sign in at. */
    async signIn(server: ServerRef, { emit, signal }: Reply<string>) {
      await confirm(server);
      const signIn = await beginSignIn(home, server.name, projectIn(home, server.folder));
      signIns.set(server.id, signIn);
      if (signal.aborted) signIn.cancel();
      signal.addEventListener("abort", signIn.cancel);
      emit(signIn.address);
      await signIn.done;
    },
    finishSignIn({ id, address }: { id: string; address: string }) {
      if (signIns.get(id)?.paste(address)) return;
      throw new UserError("That is not where this sign-in ended. Paste the whole address.");
    },
    async signOut(server: ServerRef) {
      await confirm(server);
      return await signOut(home, server.name, projectIn(home, server.folder));
    },
  };
}
