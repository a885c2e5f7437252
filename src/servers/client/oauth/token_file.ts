// The sign-in to one server: a private file in tokens/, which every process reads and changes under a lock.
import { join } from "node:path";
import type { AuthorizationServerMetadata, OAuthClientInformationMixed } from "@modelcontextprotocol/client";
import { attempt, openLock, readJsonIfAny, removeFile, statOf, writeAtomically } from "../../../base/files.ts";
import { isObject } from "../../../base/json.ts";
import { LIMITS } from "../../../base/limits.ts";
import { UserError } from "../../../base/problem.ts";
import { sleep } from "../../../base/waiting.ts";
import type { Home } from "../../../home/home.ts";
import { fingerprint } from "../../config/definition.ts";
import type { Account } from "./account.ts";
import { giveUpInherited, inheritedPath } from "./inherited.ts";

const TOKENS_VERSION = 2;
/** The same record, kept for a whole address. See inherited.ts. */
const INHERITED_VERSION = 1;
const LOCK_RETRY_MS = 20;

/** Who issued some tokens, and to whom. They are renewed there and nowhere else, whatever the server says later. */
export interface Registration {
  /** Its `issuer` names it. */
  authServer: AuthorizationServerMetadata;
  client: OAuthClientInformationMixed;
  resource?: string;
}

export interface Grant extends Registration {
  accessToken: string;
  refreshToken?: string;
  /** When to renew it, a little before it expires, in milliseconds since the Unix epoch. */
  renewAt?: number;
  scope?: string;
  /** Who signed in, where the vendor tells. */
  user?: string;
}

/** What a server said when it refused a request. */
export interface Challenge {
  resourceMetadataUrl?: string;
  scope?: string;
}

export interface SignInRecord {
  grant?: Grant;
  /** For the next sign-in, which may not meet it again: some servers refuse only certain calls. */
  challenge?: Challenge;
}

type Change = (record: SignInRecord) => SignInRecord | Promise<SignInRecord>;

export class TokenFile {
  readonly #ownPath: string;

  constructor(private readonly home: Home, private readonly account: Account, private readonly url: string) {
    // The address itself may hold a key.
    this.#ownPath = join(home.tokens, `${fingerprint([account.name, account.project, new URL(url).href])}.json`);
  }

  get path(): string {
    return !statOf(this.#ownPath) && inheritedPath(this.home, this.account, this.url) || this.#ownPath;
  }

  read(): SignInRecord {
    return readRecord(this.path);
  }

  /**
   * Puts a new sign-in in place of the last, or none. Resolves to the last, unless other servers inherited it too, and
   * go on using it.
   */
  async replace(grant: Grant | undefined): Promise<Grant | undefined> {
    const inherited = inheritedPath(this.home, this.account, this.url);
    let last: Grant | undefined;
    await this.#update(this.#ownPath, (record) => (last = record.grant, { grant }));
    if (inherited && giveUpInherited(this.home, this.account, this.url)) {
      await this.#update(inherited, (record) => (last ??= record.grant, {}));
    }
    return last;
  }

  /** No other process or call changes the file between the reading and the writing. Resolves to the new record. */
  update(change: Change): Promise<SignInRecord> {
    return this.#update(this.path, change);
  }

  async #update(path: string, change: Change): Promise<SignInRecord> {
    using _lock = await this.#lock(path);
    const before = readRecord(path);
    const after = await change(before);
    if (!after.grant && !after.challenge) removeFile(path);
    else if (JSON.stringify(after) !== JSON.stringify(before)) {
      attempt(() => Deno.chmodSync(path, 0o600));
      const version = path === this.#ownPath ? TOKENS_VERSION : INHERITED_VERSION;
      // The old refresh token may be void by now, so the new one must outlast a power cut.
      writeAtomically(path, JSON.stringify({ version, ...after }), { durable: true });
    }
    return after;
  }

  /** Polled, since a wait inside the system call can be neither given up nor kept off the few threads that do I/O. */
  async #lock(path: string): Promise<Deno.FsFile> {
    attempt(() => Deno.mkdirSync(this.home.tokens, { mode: 0o700 }));
    const lock = openLock(`${path}.lock`);
    const seconds = 2 * LIMITS.authRequestSeconds;
    for (const deadline = Date.now() + seconds * 1000; !lock.tryLockSync(true); await sleep(LOCK_RETRY_MS)) {
      if (Date.now() < deadline) continue;
      lock.close();
      throw new UserError(`another process has held the lock on ${path} for ${seconds} s`);
    }
    return lock;
  }
}

/** A file that cannot be understood is no sign-in, and the next one replaces it. */
function readRecord(path: string): SignInRecord {
  const value = readJsonIfAny(path);
  if (!isObject(value) || (value.version !== TOKENS_VERSION && value.version !== INHERITED_VERSION)) return {};
  const { grant, challenge } = value as SignInRecord;
  const isWhole = typeof grant?.accessToken === "string" && isObject(grant.authServer) && isObject(grant.client);
  return { grant: isWhole ? grant : undefined, challenge };
}
