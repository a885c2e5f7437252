// A package as bytes: a gzipped tar file of a manifest and the files that it lists.
import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { gzipSync } from "fflate";
import { packTar, unpackTar } from "modern-tar";
import { messageOf, UserError } from "../base/problem.ts";
import { checkFileCount, checkSize, PACKAGE_LIMITS, tooLarge } from "./limits.ts";
import { checkPaths, encodeManifest, type Manifest, parseManifest, pathsOf, quote } from "./manifest.ts";

const MANIFEST = "manifest.json";

export interface PackedFile {
  /** As in the archive, such as `tools/lib/text.ts`. */
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

/** A package whose files are exactly those that its manifest lists. */
export interface Package {
  manifest: Manifest;
  files: PackedFile[];
}

export function sha256(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** As a manifest lists them. */
export function listFiles(files: PackedFile[]): Manifest["files"] {
  return files.map(({ path, bytes, executable }) => ({ path, sha256: sha256(bytes), ...executable && { executable } }));
}

export async function writeArchive({ manifest, files }: Package): Promise<Uint8Array> {
  const entries = [{ path: MANIFEST, bytes: encodeManifest(manifest), executable: false }, ...files];
  const tar = await packTar(entries.map(({ path, bytes, executable }) => ({
    header: { name: path, size: bytes.length, mode: executable ? 0o755 : 0o644, mtime: new Date(0) },
    body: bytes,
  })));
  checkSize("The package", tar.length);
  // Native zlibs give different bytes from one release or processor to the next. This one is pinned JavaScript.
  const archive = gzipSync(tar, { mtime: 0 });
  checkSize("The package", archive.length);
  return archive;
}

export function readArchiveFile(path: string): Uint8Array {
  const info = Deno.statSync(path);
  if (!info.isFile) throw new UserError(`${path} is not a file.`);
  checkSize(path, info.size);
  return Deno.readFileSync(path);
}

/** Checks all of an archive, in memory. `origin` names it in errors. */
export async function readArchive(archive: Uint8Array, origin: string): Promise<Package> {
  try {
    return verify(await readEntries(archive));
  } catch (error) {
    throw error instanceof UserError ? new UserError(`Refusing ${origin}: ${error.message}`) : error;
  }
}

async function readEntries(archive: Uint8Array): Promise<Map<string, Uint8Array>> {
  let entries: Awaited<ReturnType<typeof unpackTar>>;
  try {
    entries = await unpackTar(gunzipSync(archive, { maxOutputLength: PACKAGE_LIMITS.bytes }), { strict: true });
  } catch (error) {
    if (Object(error).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge("unpacked, it");
    throw new UserError(`it is truncated, damaged or not a package (${messageOf(error)}). Get a new copy.`);
  }
  const contents = new Map<string, Uint8Array>();
  for (const { header: { name: written, type }, data } of entries) {
    const name = written.replace(/^\.\//, "");
    // `tar` lists folders too. They are never made from the archive, but may no more lead outside it than a file.
    if (type === "directory" && !/^\/|(^|\/)\.\.(\/|$)/.test(name)) continue;
    if (type === "symlink" || type === "link") throw new UserError(`${quote(name)} is a link.`);
    if (name !== MANIFEST) checkPaths([name]);
    if (type !== "file") throw new UserError(`${quote(name)} is not a regular file.`);
    if (contents.has(name)) throw new UserError(`it holds ${quote(name)} twice.`);
    contents.set(name, data ?? new Uint8Array());
    checkFileCount("it", contents.size - 1);
  }
  return contents;
}

function verify(contents: Map<string, Uint8Array>): Package {
  if (!contents.has(MANIFEST)) throw new UserError(`it has no ${MANIFEST}. Make packages with \`mcp-publish pack\`.`);
  const manifest = parseManifest(contents.get(MANIFEST)!);
  const [unlisted] = new Set(contents.keys()).difference(new Set([MANIFEST, ...pathsOf(manifest)]));
  if (unlisted !== undefined) throw new UserError(`${quote(unlisted)} is not in its manifest.`);
  const files = manifest.files.map(({ path, sha256: hash, executable = false }) => {
    const bytes = contents.get(path);
    if (!bytes) throw new UserError(`${quote(path)} is in its manifest, but missing.`);
    if (sha256(bytes) !== hash) throw new UserError(`${quote(path)} does not have the hash in its manifest.`);
    return { path, bytes, executable };
  });
  return { manifest, files };
}
