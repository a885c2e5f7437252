import { dirname, resolve, sep } from "node:path";
import { FileCache } from "../base/file_cache.ts";
import { attempt, decodeText, realPathOf, statOf, unlessMissing } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { messageOf, type Problem } from "../base/problem.ts";
import { compareText } from "../base/text.ts";
import { fileKindOf, isToolFile, loadableNameOf } from "../runtimes/file_kinds.ts";

/** A tool file, or a helper that looks as if it meant to be one. */
export interface FoundSource {
  /** Its path as the user knows it, through any links. */
  id: string;
  realPath: string;
  runtime: string;
}

export interface Scan {
  sources: FoundSource[];
  /** The real path of every folder that was read. */
  folders: Set<string>;
  /** Where links lead. Changes there raise no event in the link's own folder. */
  linkTargets: string[];
  problems: Problem[];
}

/** Hidden names cover `.git`, `.venv` and most editors' and rsync's temporary files. The rest have other endings. */
export function isIgnoredName(name: string): boolean {
  return name.startsWith(".") || name === "node_modules" || name === "__pycache__";
}

/** Reads the tools folders. What this finds is the truth; file events only say when to look. */
export class Scanner {
  readonly #marked = new FileCache((bytes, path) =>
    fileKindOf(loadableNameOf(path) ?? path)!.marker.test(decodeText(bytes))
  );
  #helpers = new Set<string>();
  #isCutShort = false;

  scan(roots: string[]): Scan {
    const scan: Scan = { sources: [], folders: new Set(), linkTargets: [], problems: [] };
    this.#helpers = new Set();
    this.#isCutShort = false;
    for (const root of roots) {
      const realRoot = realPathOf(root);
      if (realRoot !== undefined) this.#scanFolder(root, realRoot, scan);
    }
    this.#marked.retain(this.#helpers);
    return scan;
  }

  #scanFolder(folder: string, realFolder: string, scan: Scan): void {
    // Links can lead in circles.
    if (scan.folders.has(realFolder)) return;
    let entries: Deno.DirEntry[];
    try {
      entries = unlessMissing(() => [...Deno.readDirSync(realFolder)]) ?? [];
    } catch (error) {
      const message = `Cannot read this folder: ${messageOf(error)}`;
      return void scan.problems.push({ file: folder, message, hint: "Check its permissions." });
    }
    const isVirtualEnvironment = entries.some(({ name }) => name === "pyvenv.cfg" || name === "conda-meta");
    if (isVirtualEnvironment) return;
    scan.folders.add(realFolder);

    // Links last, so that a folder with two names goes by its own.
    entries.sort((a, b) => Number(a.isSymlink) - Number(b.isSymlink) || compareText(a.name, b.name));
    for (const entry of entries.filter(({ name }) => !isIgnoredName(name))) {
      if (this.#isFull(folder, scan)) return;
      const path = `${folder}${sep}${entry.name}`;
      const ownPath = `${realFolder}${sep}${entry.name}`;
      const realPath = entry.isSymlink ? followLink(ownPath, scan) : ownPath;
      const kind = entry.isSymlink ? statOf(ownPath) : entry;
      if (kind?.isDirectory) this.#scanFolder(path, realPath, scan);
      else if (kind?.isFile) this.#consider(path, realPath, scan);
      else if (entry.isSymlink && !kind && isToolFile(path)) {
        const message = `This link leads to ${realPath}, which does not exist.`;
        scan.problems.push({ file: path, message, hint: "Put the file back, or delete the link." });
      }
    }
  }

  /** A link to the wrong place can make a whole disk part of the tools folder. */
  #isFull(folder: string, { folders, sources, problems }: Scan): boolean {
    if (!this.#isCutShort && (folders.size > LIMITS.folders || sources.length > LIMITS.tools)) {
      this.#isCutShort = true;
      const limit = folders.size > LIMITS.folders ? `${LIMITS.folders} folders` : `${LIMITS.tools} tool files`;
      const hint = "Move data out of the tools folders, or into a folder whose name starts with a dot.";
      problems.push({ file: folder, message: `The scan stopped here, past its limit of ${limit}.`, hint });
    }
    return this.#isCutShort;
  }

  #consider(id: string, realPath: string, scan: Scan): void {
    const runtime = fileKindOf(id)?.runtime;
    const loadableName = loadableNameOf(id);
    if (loadableName && this.#mentionsTool(id)) {
      const message = "This file defines a tool, but files with its ending are not loaded.";
      scan.problems.push({ file: id, line: 1, message, hint: `Rename it to ${loadableName}.` });
    } else if (runtime && (isToolFile(id) || this.#mentionsTool(id))) scan.sources.push({ id, realPath, runtime });
  }

  #mentionsTool(helper: string): boolean {
    this.#helpers.add(helper);
    return attempt(() => this.#marked.get(helper))?.value ?? false;
  }
}

function followLink(link: string, scan: Scan): string {
  const next = resolve(dirname(link), attempt(() => Deno.readLinkSync(link)) ?? link);
  const last = realPathOf(link) ?? next;
  scan.linkTargets.push(next, last);
  return last;
}
