import { ProblemError, UserError } from "../../base/problem.ts";
import { Stamps } from "../../base/stamps.ts";
import { sleep } from "../../base/waiting.ts";
import type { Home } from "../../home/home.ts";
import { selectionOf, selects } from "../../home/selection.ts";
import { SettingsFile } from "../../home/settings.ts";
import { readState } from "../../home/state.ts";
import { distrust } from "../../trust/admit.ts";
import { Project } from "../../trust/project.ts";
import type { ServerReference } from "../shared_server.ts";
import { entryFiles, type Owner } from "./declarations.ts";
import { candidateOf, type ServerEntry } from "./definition.ts";
import { readEntries, REWRITE_MS } from "./entries.ts";
import { selectionOfServer } from "./inventory.ts";
import { readNamedServer } from "./named_server.ts";
import { isOwn, serverOwners } from "./own_list.ts";
import { projectOwners } from "./project_owners.ts";

/** Follows one server's entry, so that a call never goes by an older definition than the one on disk. */
export class EntryFollower {
  readonly #stamps = new Stamps();
  readonly #settings: SettingsFile;
  #owner?: Owner;
  #entry?: ServerEntry;
  #reading?: Promise<ServerEntry | undefined>;

  constructor(private readonly home: Home, private readonly reference: ServerReference) {
    this.#settings = new SettingsFile(home);
  }

  /** Throws if the server is no longer to be run. */
  async current(): Promise<ServerEntry> {
    const { name, agent, config } = this.reference;
    const refuse = (reason: string): UserError => new UserError(`The server "${name}" ${reason}.`);
    const selection = selectionOf(this.#settings.read().settings ?? {}, "servers");
    if (!selects(selectionOfServer(selection, this.reference), name) && !isOwn({ agent })) {
      throw refuse("is not shared");
    }
    this.#owner ??= this.#findOwner();
    // Values are no part of a definition.
    const files = entryFiles({ ...this.#owner, home: undefined });
    // Requests that come while the file is being read wait for that reading.
    if (this.#stamps.haveChanged(files) || !this.#entry) this.#reading = this.#read(this.#owner);
    const entry = this.#entry = await this.#reading;

    if (!entry) throw refuse(`is no longer in ${config}`);
    if (!entry.isEnabled) throw refuse(`is switched off in ${agent}`);
    // It has just been adopted, and the list has yet to say so.
    if (entry.pointsTo !== undefined) return await readNamedServer(this.home, entry.pointsTo);
    if (entry.obstacle) throw refuse(entry.obstacle);
    const refusal = distrust(candidateOf(entry), this.home);
    if (refusal) throw new ProblemError(refusal);
    return entry;
  }

  #findOwner(): Owner {
    const { agent, config, project } = this.reference;
    const state = readState(this.home);
    const owners = project
      ? projectOwners(this.home, state, new Project(project.root)).filter((owner) =>
        owner.project!.isLocal ? project.isLocal : owner.config === config
      )
      : serverOwners(this.home, state);
    return { ...owners.find((known) => known.agent.name === agent)!, config };
  }

  async #read(owner: Owner): Promise<ServerEntry | undefined> {
    const find = async (): Promise<ServerEntry | undefined> =>
      (await readEntries(owner)).find(({ name }) => name === this.reference.name);
    const found = await find().catch(() => undefined);
    if (found) return found;
    await sleep(REWRITE_MS);
    // A server that is running does not need the file.
    return find().catch((error) => error instanceof ProblemError && this.#entry || Promise.reject(error));
  }
}
