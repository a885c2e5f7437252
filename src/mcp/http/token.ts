import { join } from "node:path";
import { FileCache } from "../../base/file_cache.ts";
import { hashText } from "../../base/file_hashes.ts";
import { decodeText, randomHex, removeFile, statOf } from "../../base/files.ts";
import { ProblemError } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";
import type { Home } from "../../home/home.ts";
import { Audit } from "../../home/ownership.ts";

/** What RFC 6750 allows in a bearer token, and too long to guess. */
const VALID_TOKEN = /^[\w.~+/-]{32,512}=*$/;

/** The secret that a request must carry. Loopback is open to every user of the machine, and to their browsers. */
export class BearerToken {
  readonly path: string;
  readonly #file = new FileCache((bytes, path) => this.#parse(bytes, path));

  /** Makes the file if there is none. Throws a `ProblemError` if it cannot be used. */
  constructor(home: Home) {
    this.path = join(home.root, "http_token");
    if (!statOf(this.path)) this.#create();
    this.#file.get(this.path);
  }

  /** Follows the file, so that replacing or deleting it ends the old token at once. */
  accepts(authorization: string | null): boolean {
    const offered = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
    // Comparing digests takes no longer for a guess that is nearly right.
    return offered !== undefined && hashText(offered) === this.#file.get(this.path)?.value;
  }

  #create(): void {
    const draft = `${this.path}.${randomHex(4)}.tmp`;
    try {
      Deno.writeTextFileSync(draft, `${randomHex(32)}\n`, { createNew: true, mode: 0o600 });
      // Unlike a rename, a link cannot replace the token of a server that started at the same moment.
      Deno.linkSync(draft, this.path);
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
    } finally {
      removeFile(draft);
    }
  }

  #parse(bytes: Uint8Array, file: string): string {
    if (Deno.build.os !== "windows" && Deno.statSync(file).mode! & 0o077) {
      const hint = `Run \`chmod 600 ${shellWord(file)}\`, or delete it to have a new token made.`;
      throw new ProblemError({ file, message: "The token's file is open to other users.", hint });
    }
    const exposure = new Audit().findExposure([file]);
    if (exposure) throw new ProblemError(exposure);
    const token = decodeText(bytes).trim();
    if (VALID_TOKEN.test(token)) return hashText(token);
    const hint = "Write one line of 32 to 512 letters and digits, or delete the file to have a token made.";
    throw new ProblemError({ file, message: "This is not a usable token.", hint });
  }
}
