// Whose certificates are trusted.
import { delimiter, join } from "node:path";
import { getCACertificates } from "node:tls";
import { readBoundedText } from "../../../base/file_cache.ts";
import { namesIn } from "../../../base/files.ts";
import type { Environment } from "../../../home/environment.ts";
import { expandPath } from "../../../home/home.ts";

/** As Node, OpenSSL, curl, Python, Deno and Codex each name a file of certificates. */
const FILE_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "DENO_CERT",
  "CODEX_CA_CERTIFICATE",
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Mozilla's authorities, the system's, those that the variables name, and a server's own. */
export function trustedCertificates(environment: Environment, caFile?: string): string[] {
  // Hermes takes a folder as well as a file.
  const own = caFile ? [caFile] : [];
  const folders = [...environment.SSL_CERT_DIR?.split(delimiter).filter(Boolean) ?? [], ...own];
  const files = [
    ...own,
    ...FILE_VARIABLES.flatMap((name) => environment[name] || []),
    ...folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name))),
  ];
  return [...new Set([...getCACertificates("bundled"), ...getCACertificates("system"), ...files.flatMap(readPem)])];
}

/** What to do about a certificate from an authority that is not trusted. */
export function untrustedHint(environment: Environment, dotenv: string, caFile?: string): string {
  if (caFile) {
    return `Its entry names ${caFile}. Check that this can be read, and has the issuer's certificate in PEM form.`;
  }
  const useless = FILE_VARIABLES.find((name) => environment[name] && readPem(environment[name]).length === 0);
  return useless
    ? `${useless} names ${environment[useless]}, which cannot be read or holds no certificate in PEM form.`
    : "If you trust who issued it, add their certificate to the system's store, " +
      `or add NODE_EXTRA_CA_CERTS=/path/to/certificate.pem to ${dotenv}.`;
}

function readPem(path: string): string[] {
  return readBoundedText(expandPath(path))?.match(CERTIFICATE) ?? [];
}
