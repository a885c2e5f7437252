// Tells a package's files from the user's, in the folder that they share.
import { basename, dirname, join, sep } from "node:path";
import { unlessMissing } from "../base/files.ts";
import { compareText } from "../base/text.ts";
import { PACKAGE_RECORD } from "../home/package_record.ts";
import { sha256 } from "./archive.ts";
import { placeOf } from "./installed.ts";
import { PACKAGE_LIMITS } from "./limits.ts";
import type { Manifest } from "./manifest.ts";
import { DATA_FILES } from "./names.ts";

/** Paths within the folder. */
export interface Changes {
  /** Installed, and still as they were. */
  intact: string[];
  edited: string[];
  missing: string[];
  /** Files, links and empty folders that the package did not bring, such as a `node_modules`. */
  added: string[];
}

export function hashesByPlace(manifest: Manifest | undefined): Map<string, string> {
  return new Map(manifest?.files.map(({ path, sha256 }) => [placeOf(path), sha256]));
}

/** With no manifest, all that is in the folder counts as added. */
export function findChanges(folder: string, manifest: Manifest | undefined): Changes {
  const hashes = hashesByPlace(manifest);
  const changes: Changes = { intact: [], edited: [], missing: [], added: [] };
  const present = new Set(leavesOf(folder, ""));
  const ownFolders = new Set([...hashes.keys()].flatMap(foldersAbove));
  for (const place of present) {
    const hash = hashes.get(place);
    if (hash !== undefined) changes[hasHash(join(folder, place), hash) ? "intact" : "edited"].push(place);
    else if (place !== PACKAGE_RECORD && !(ownFolders.has(place) && isFolder(join(folder, place)))) {
      changes.added.push(place);
    }
  }
  changes.missing = [...hashes.keys()].filter((place) => !present.has(place));
  return changes;
}

/** This file keeps a plugin's data out of git, so it stays for as long as the data does. */
export function isDataGitignore(place: string): boolean {
  return basename(place) === ".gitignore" && join(dirname(dirname(place)), sep) === placeOf(DATA_FILES);
}

/** What outlasts the package's files: what the user or its servers have added. */
export function lasting({ intact, added }: Changes): string[] {
  const guardsData = (place: string): boolean => added.some((other) => other.startsWith(dirname(place) + sep));
  return [...added, ...intact.filter((place) => isDataGitignore(place) && guardsData(place))];
}

/** Those of the `added` places that stand where a new file, or a folder above one, has to go. */
export function findObstacles(folder: string, added: string[], incoming: string[]): string[] {
  const fold = (place: string): string => place.normalize("NFC").toLowerCase();
  const files = new Set(incoming.map(fold));
  const folders = new Set([...files].flatMap(foldersAbove));
  return added.filter((place) =>
    [place, ...foldersAbove(place)].some((step) => files.has(fold(step))) ||
    (folders.has(fold(place)) && !isFolder(join(folder, place)))
  );
}

/** Innermost first. */
export function foldersAbove(place: string): string[] {
  const parent = dirname(place);
  return parent === "." ? [] : [parent, ...foldersAbove(parent)];
}

function isFolder(path: string): boolean {
  return unlessMissing(() => Deno.lstatSync(path).isDirectory) ?? false;
}

/** Files, links and empty folders. */
export function leavesOf(root: string, place: string): string[] {
  const entries = unlessMissing(() => [...Deno.readDirSync(join(root, place))]) ?? [];
  if (entries.length === 0) return place === "" ? [] : [place];
  return entries.sort((a, b) => compareText(a.name, b.name))
    .flatMap(({ name, isDirectory }) => isDirectory ? leavesOf(root, join(place, name)) : [join(place, name)]);
}

/** Git may check a file out with CRLF line endings, which is nobody's edit. */
export function hasHash(path: string, hash: string): boolean {
  const { isFile, size } = Deno.lstatSync(path);
  if (!isFile || size > PACKAGE_LIMITS.bytes) return false;
  const bytes = Deno.readFileSync(path);
  if (sha256(bytes) === hash) return true;
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  return sha256(new TextEncoder().encode(text.replaceAll("\r\n", "\n"))) === hash;
}
