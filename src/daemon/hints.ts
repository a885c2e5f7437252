import { attempt } from "../base/files.ts";
import { fileKindOf } from "../runtimes/file_kinds.ts";
import type { FoundSource } from "./scan.ts";

/** More paths than this are no single save. */
const MOST_PATHS = 16;

/** Gathers the paths of file events, to tell a plain save from a change that takes a scan to understand. */
export class Hints {
  /** Undefined once an event has come that says too little. */
  #paths: Set<string> | undefined = new Set();

  add(paths: string[] | undefined): void {
    for (const path of paths ?? []) this.#paths?.add(path);
    if (!paths || (this.#paths?.size ?? 0) > MOST_PATHS) this.#paths = undefined;
  }

  /** The sources that were saved since the last time, if nothing else seems to have happened. */
  takeSaves(sources: FoundSource[]): FoundSource[] {
    const paths = this.#paths ?? new Set();
    this.#paths = new Set();
    const saved = sources.filter(({ realPath }) => paths.has(realPath));
    const isExplained = (path: string): boolean => {
      const info = attempt(() => Deno.lstatSync(path));
      // What has come and gone under a name that no tool file has was an editor's temporary file.
      return info ? info.isFile && saved.some(({ realPath }) => realPath === path) : !fileKindOf(path);
    };
    return paths.values().every(isExplained) ? saved : [];
  }
}
