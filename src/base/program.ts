// How this program finds its own files and starts itself again. Nothing else knows whether it is compiled.
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { findExecutable } from "./executables.ts";
import { attempt, copyFolder, randomHex, statOf } from "./files.ts";

/** Replaced by the build with a hash of everything it was made from. */
declare const BUILD_ID: string;

export interface CommandLine {
  command: string;
  args: string[];
}

export function buildId(): string {
  return BUILD_ID;
}

/** The folder of the built program. In a compiled binary only this process can read it. */
export function programFolder(): string {
  return dirname(fileURLToPath(Deno.mainModule));
}

/** A folder that exists and that no project controls, for processes to start in. */
export function neutralFolder(): string {
  return dirname(Deno.execPath());
}

/** The program's folder where other programs can read it too. A compiled binary unpacks it into the cache. */
export function programFolderOnDisk(cacheFolder: string): string {
  if (!Deno.build.standalone) return programFolder();
  const folder = join(cacheFolder, `program-${buildId()}`);
  if (!statOf(folder)) {
    const staging = `${folder}.${randomHex(4)}`;
    copyFolder(programFolder(), staging);
    // Losing the race to another process leaves the same files in place.
    attempt(() => Deno.renameSync(staging, folder));
    attempt(() => Deno.removeSync(staging, { recursive: true }));
  }
  return folder;
}

export function selfCommand(args: string[]): CommandLine {
  if (Deno.build.standalone) return { command: Deno.execPath(), args };
  return runOnDeno(Deno.execPath(), programFolder(), [], args);
}

/** Starts this program on a full Deno, which takes flags and can download. Undefined when there is none. */
export function fullDenoCommand(
  flags: string[],
  args: string[],
  { searchPath, cacheFolder }: { searchPath: string | undefined; cacheFolder: string },
): CommandLine | undefined {
  const deno = Deno.build.standalone ? findExecutable("deno", searchPath) : Deno.execPath();
  return deno === undefined ? undefined : runOnDeno(deno, programFolderOnDisk(cacheFolder), flags, args);
}

function runOnDeno(deno: string, folder: string, flags: string[], args: string[]): CommandLine {
  // Naming the config keeps Deno from looking for one in the current folder.
  const config = ["--config", join(folder, "deno.json")];
  return { command: deno, args: ["run", "-A", ...config, ...flags, join(folder, "main.js"), ...args] };
}
