// The grants that follow @permissions: `read=~/Documents,"~/My Notes" net`.
import { didYouMean } from "../base/nearest.ts";
import { shorten } from "../base/text.ts";
import { EVERYTHING, PERMISSION_KINDS, type PermissionKind, type Permissions } from "./permissions.ts";

export const EXAMPLE = '// @permissions read=~/Documents,"~/My Notes" net=api.example.com env=TOKEN';

/** Deno's other two are left out: `inspector` reaches past the confinement, and `setPriority` to other processes. */
export const SYSTEM_FACTS = [
  ...["hostname", "osRelease", "osUptime", "loadavg", "networkInterfaces", "systemMemoryInfo", "uid", "gid"],
  ...["cpus", "homedir", "username", "userInfo", "statfs", "getPriority"],
];

export class GrantError extends Error {
  constructor(readonly offset: number, message: string, readonly hint: string) {
    super(message);
  }
}

const pathAdvice = (path: string): string | undefined =>
  /[*?\0]|^~[^/\\]|^[$%]/.test(path)
    ? "Name a file, or a folder for all that is in it. Only a leading ~/ is expanded."
    : undefined;

/** What to write instead of a value that would not mean what it seems to. */
const ADVICE: Record<PermissionKind, (value: string) => string | undefined> = {
  read: pathAdvice,
  write: pathAdvice,
  run: pathAdvice,
  ffi: pathAdvice,
  net: (host) =>
    /^(\*\.)?[\w.:[\]-]+$/.test(host) && !host.endsWith(":") && URL.canParse(`http://${host.replace(/^\*\./, "")}`)
      ? undefined
      : "Name a host in ASCII, with no scheme or path: api.example.com, *.example.com, localhost:8080 or [::1]:8080.",
  env: (name) => /^[\w.-]+\*?$/.test(name) ? undefined : "Name a variable, such as TOKEN, or a prefix, such as AWS_*.",
  sys: (name) => SYSTEM_FACTS.includes(name) ? undefined : `Use ${SYSTEM_FACTS.join(", ")}.`,
  call: (id) => /^[\w*?-]+$/.test(id) ? undefined : "Name a tool by its id, or several by a glob such as git_*.",
};

export function toPermissions(grants: [PermissionKind, string][]): Permissions {
  const valuesOf = (kind: PermissionKind): string[] => grants.filter(([of]) => of === kind).map(([, value]) => value);
  return Object.fromEntries(PERMISSION_KINDS.map((kind) => [kind, [...new Set(valuesOf(kind))]])) as Permissions;
}

/** A kind with no `=` grants all of that kind. */
export function parseGrants(text: string): [PermissionKind, string][] {
  const grants: [PermissionKind, string][] = [];
  if (text.trim().toLowerCase() === "none") return grants;
  let offset = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    offset += match?.[0].length ?? 0;
    return match;
  };

  function takeKind(): PermissionKind {
    const start = offset;
    const name = take(/=?[^\s=]*/y)![0];
    const kind = PERMISSION_KINDS.find((kind) => kind === name.toLowerCase());
    if (kind) return kind;
    const suggestion = didYouMean(name.replace(/^-*allow-/, ""), PERMISSION_KINDS);
    const hint = `Use ${PERMISSION_KINDS.join(", ")}, and put a path with spaces in quotes: ${EXAMPLE}`;
    throw new GrantError(start, `"${shorten(name, 80)}" is not a permission.${suggestion}`, hint);
  }

  function takeValue(kind: PermissionKind): string {
    const start = offset;
    const match = take(/(?:"([^"]+)"|'([^']+)'|([^\s,"'“”‘’=][^\s,"“”]*))(?=$|[\s,])/y);
    if (!match) {
      const hint = `Part values by a comma with no space, and use straight quotes: ${EXAMPLE}`;
      throw new GrantError(start, `A value of ${kind} is missing, or its quotes are not closed.`, hint);
    }
    const value = match[1] ?? match[2] ?? match[3];
    const advice = value === EVERYTHING ? undefined : ADVICE[kind](value);
    if (advice) throw new GrantError(start, `${kind} cannot take "${shorten(value, 80)}".`, advice);
    return value;
  }

  while (take(/\s*/y) && offset < text.length) {
    const kind = takeKind();
    if (!take(/=/y)) grants.push([kind, EVERYTHING]);
    else {
      do grants.push([kind, takeValue(kind)]); while (take(/,/y));
    }
  }
  return grants;
}
