// Whoever can change a file that we load, or swap a folder on the way to it, runs code as the user.
import { dirname, resolve } from "node:path";
import { attempt, realPathOf, statOf } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { shellWord } from "../base/text.ts";
import { isPrivateGroup } from "./private_group.ts";

const HAS_MODES = Deno.build.os !== "windows";
const OWN_UID = Deno.uid();
const STICKY = 0o1000;
/** Closing one of these would break the machine. */
const SYSTEM_TEMPORARY = /^(\/private)?(\/var)?\/tmp$|^\/dev\/shm$/;

/** The part of a `Home` that is judged. A home audits itself as it is made, so this file cannot import it. */
type HomePaths = Record<"root" | "config" | "dotenv" | "state" | "stateCopy" | "run" | "cache" | "logs", string>;

/** Finds what other users could change. It remembers each folder, so make one for each look at the disk. */
export class Audit {
  readonly #routes = new Map<string, Problem | undefined>();
  /** Good enough to pass through, but not to load from. */
  readonly #sharedFolders = new Map<string, Problem>();

  /** Why one of these files or folders cannot be trusted, if one cannot. What does not exist is not at fault. */
  findExposure(paths: Iterable<string>): Problem | undefined {
    for (const path of HAS_MODES ? paths : []) {
      const problem = this.#route(path) ?? this.#sharedFolders.get(path);
      if (problem) return problem;
    }
    return undefined;
  }

  /** One problem for each thing that has to be fixed first. */
  findAll(paths: Iterable<string>): Problem[] {
    return [...new Set([...paths].flatMap((path) => this.findExposure([path]) ?? []))];
  }

  /** Judges the path, each folder above it and each link on the way. */
  #route(path: string): Problem | undefined {
    if (this.#routes.has(path)) return this.#routes.get(path);
    // Links can lead in circles.
    this.#routes.set(path, undefined);
    const problem = this.#route(dirname(path)) ?? this.#entry(path);
    this.#routes.set(path, problem);
    return problem;
  }

  #entry(path: string): Problem | undefined {
    const info = attempt(() => Deno.lstatSync(path));
    if (!info) return undefined;
    if (!isTrustedOwner(info.uid)) return foreign(path, info);
    if (info.isSymlink) return this.#link(path);
    const problem = info.isFile || info.isDirectory ? writable(path, info) : undefined;
    if (!problem || !info.isDirectory || !(info.mode! & STICKY)) return problem;
    // In a sticky folder, such as /tmp, others can add entries but not replace ours.
    const elsewhere = { hint: "Use a folder of your own, such as `mktemp -d` makes.", fix: "mktemp -d" };
    this.#sharedFolders.set(path, { ...problem, ...SYSTEM_TEMPORARY.test(path) && elsewhere });
    return undefined;
  }

  #link(path: string): Problem | undefined {
    const next = attempt(() => resolve(Deno.realPathSync(dirname(path)), Deno.readLinkSync(path))) ?? path;
    const last = realPathOf(path) ?? path;
    const problem = this.#route(next) ?? this.#route(last);
    if (this.#sharedFolders.has(last)) this.#sharedFolders.set(path, this.#sharedFolders.get(last)!);
    return problem;
  }
}

/** What decides which code runs, and with which environment, apart from the tools themselves. */
export function controlFiles({ root, config, dotenv, state, stateCopy, run, cache, logs }: HomePaths): string[] {
  return [root, config, dotenv, state, stateCopy, run, cache, logs];
}

/** All that other users could change or learn in the home, apart from the tools folders. */
export function homeExposures(home: HomePaths, audit: Audit = new Audit()): Problem[] {
  const leak = findLeak(home.dotenv);
  return [...audit.findAll(controlFiles(home)), ...leak ? [leak] : []];
}

export function isExposure({ code }: Problem): boolean {
  return code === "exposed";
}

/** For a file or folder of secrets. Any folder on the way that is closed to others is protection enough. */
export function findLeak(file: string): Problem | undefined {
  const isOpen = (path: string, bit: number): boolean => {
    const info = statOf(path);
    return !!info && othersMay(info, bit) && (dirname(path) === path || isOpen(dirname(path), 0o1));
  };
  if (!HAS_MODES || !isOpen(realPathOf(file) ?? file, 0o4)) return undefined;
  const fix = `chmod go-rwx ${shellWord(file)}`;
  return {
    file,
    code: "readable-secrets",
    message: "Other users can read these secrets.",
    hint: `Run \`${fix}\`.`,
    fix,
  };
}

/** In a user namespace, as in some agents' sandboxes, root's files show another uid: the one that `/` has. */
function isTrustedOwner(uid: number | null): boolean {
  return uid === OWN_UID || uid === 0 || uid === statOf("/")?.uid;
}

/** `bit` is 4 to read, 2 to write and 1 to enter. */
function othersMay({ mode, gid }: Deno.FileInfo, bit: number): boolean {
  return (mode! & bit) !== 0 || ((mode! & (bit << 3)) !== 0 && !isPrivateGroup(gid!));
}

function kindOf({ isDirectory, isSymlink }: Deno.FileInfo): string {
  return isDirectory ? "folder" : isSymlink ? "link" : "file";
}

function writable(file: string, info: Deno.FileInfo): Problem | undefined {
  if (!othersMay(info, 0o2)) return undefined;
  const fix = `${info.uid === OWN_UID ? "" : "sudo "}chmod go-w ${shellWord(file)}`;
  return {
    file,
    code: "exposed",
    message: `Refused, because other users can write to this ${kindOf(info)}, and so could run code as you.`,
    hint: `Run \`${fix}\`.`,
    fix,
  };
}

function foreign(file: string, info: Deno.FileInfo): Problem {
  const fix = `sudo chown -h ${OWN_UID} ${shellWord(file)}`;
  return {
    file,
    code: "exposed",
    message: `Refused, because this ${
      kindOf(info)
    } belongs to another user (uid ${info.uid}), who could run code as you.`,
    hint: `If you trust what it holds, use a copy of your own, or run \`${fix}\`.`,
    fix,
  };
}
