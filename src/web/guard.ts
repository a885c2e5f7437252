// Whoever gets past this runs code as the user. Loopback is open to every user of the machine, and to every site that
// their browsers show.
import { hashText } from "../base/file_hashes.ts";
import { randomHex } from "../base/files.ts";

/** Nothing runs or loads but the page's own files, and nothing frames it. */
export const SAFETY_HEADERS = {
  "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
    "require-trusted-types-for 'script'",
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

/** Another name for this machine is how a site would reach the page, and another port is another program. */
export function isFromElsewhere({ headers }: Request, port: number): boolean {
  const [host, origin] = [headers.get("host"), headers.get("origin")];
  const isOurs = ["127.0.0.1", "localhost"].some((name) => host === new URL(`http://${name}:${port}`).host);
  return !isOurs || (origin !== null && origin !== `http://${host}`);
}

/** The secrets of one run. */
export class Keys {
  readonly token = randomHex(32);
  /** Buys the token, once. A browser is launched with this, since other users can read its command line. */
  readonly ticket = randomHex(32);
  #isTicketUsed = false;

  hasToken(request: Request): boolean {
    return carries(request, this.token);
  }

  takeTicket(request: Request): boolean {
    if (this.#isTicketUsed || !carries(request, this.ticket)) return false;
    return this.#isTicketUsed = true;
  }
}

/** Comparing digests takes no longer for a guess that is nearly right. */
function carries({ headers }: Request, secret: string): boolean {
  return hashText(headers.get("authorization") ?? "") === hashText(`Bearer ${secret}`);
}
