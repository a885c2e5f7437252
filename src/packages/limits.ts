import { formatBytes } from "../base/limits.ts";
import { UserError } from "../base/problem.ts";

/** docs/packages.md states these. A package is checked whole, in memory, before any of it is written. */
export const PACKAGE_LIMITS = { bytes: 100 * 1024 * 1024, files: 10_000 } as const;

/** `bytes` is its size so far, packed or not. */
export function checkSize(what: string, bytes: number): void {
  if (bytes > PACKAGE_LIMITS.bytes) throw tooLarge(what);
}

export function tooLarge(what: string): UserError {
  return new UserError(`${what} is larger than ${formatBytes(PACKAGE_LIMITS.bytes)}, the limit for a package.`);
}

export function checkFileCount(what: string, count: number): void {
  if (count <= PACKAGE_LIMITS.files) return;
  throw new UserError(`${what} has more than ${PACKAGE_LIMITS.files} files, the limit for a package.`);
}
