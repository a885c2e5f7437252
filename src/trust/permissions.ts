// What a confined file may do, and how that is put to the user.
import { homedir } from "node:os";
import { isAbsolute, join, relative } from "node:path";
import { isWithin, resolveLinks } from "../base/files.ts";
import { expandPath } from "../home/home.ts";

export const PERMISSION_KINDS = ["read", "write", "net", "env", "sys", "run", "ffi", "call"] as const;
export type PermissionKind = typeof PERMISSION_KINDS[number];

/** The grant that stands for all of its kind. */
export const EVERYTHING = "*";

/** The grants of each kind, as they were written. */
export type Permissions = Record<PermissionKind, string[]>;

export interface Rights {
  /** False with no declaration, and with one that lets the tool get all of the user's rights. */
  confined: boolean;
  /** One line, such as "confined: read=~/Documents net=api.example.com". */
  summary: string;
}

/** `guarded` holds the paths that decide what code runs: the home and the tools folders, at least. */
export function describeRights(permissions: Permissions | undefined, guarded: string[]): Rights {
  if (!permissions) return { confined: false, summary: "unconfined: all of your rights" };
  const grants = formatGrants(permissions);
  const wayOut = findWayOut(permissions, guarded);
  if (wayOut) return { confined: false, summary: `unconfined, as it can ${wayOut}: ${grants}` };
  return { confined: true, summary: `confined: ${grants || "no permissions"}` };
}

function findWayOut({ run, ffi, write }: Permissions, guarded: string[]): string | undefined {
  if (run.length > 0) return "run programs";
  if (ffi.length > 0) return "load native code";
  if (write.includes(EVERYTHING)) return "write anywhere";
  const reached = write.filter(isFixedPath).map((grant) => findOverlap(expandPath(grant), guarded)).find(Boolean);
  return reached && `write to ${abbreviate(reached)}`;
}

/** The form that JSON output has: the kinds with no grant are left out. */
export function grantedOnly(permissions: Permissions): Partial<Permissions> {
  return Object.fromEntries(Object.entries(permissions).filter(([, grants]) => grants.length > 0));
}

export function formatGrants(permissions: Permissions): string {
  return PERMISSION_KINDS.filter((kind) => permissions[kind].length > 0)
    .map((kind) => formatGrant(kind, permissions[kind])).join(" ");
}

/** As it is written in a declaration. */
export function formatGrant(kind: PermissionKind, values: string[]): string {
  const quote = (value: string): string => value.includes('"') ? `'${value}'` : `"${value}"`;
  return `${kind}=${values.map((value) => /[\s,"']/.test(value) ? quote(value) : value).join(",")}`;
}

/** Any other path starts at the calling agent's folder. */
export function isFixedPath(grant: string): boolean {
  return isAbsolute(grant) || /^~(?=$|[/\\])/.test(grant);
}

export function abbreviate(path: string): string {
  return isWithin(path, homedir()) ? join("~", relative(homedir(), path)) : path;
}

/** The first of `others` that holds the path or lies within it, by name or through links. */
export function findOverlap(path: string, others: string[]): string | undefined {
  // Disks on macOS ignore case unless told otherwise. On Windows, `relative` does so itself.
  const fold = (name: string): string => Deno.build.os === "darwin" ? name.toLowerCase() : name;
  const namesOf = (path: string): string[] => [path, resolveLinks(path)].map(fold);
  const names = namesOf(path);
  return others.find((other) => namesOf(other).some((a) => names.some((b) => isWithin(a, b) || isWithin(b, a))));
}
