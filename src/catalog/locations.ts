import { join } from "node:path";
import { sharedMemory } from "../../ffi/shared_memory.ts";
import { attempt, randomHex, removeFile } from "../base/files.ts";
import type { Home } from "../home/home.ts";

// With its slash the name is 31 characters, the most that macOS takes.
const SEGMENT_NAME = /^mcp_tools_shm_[0-9a-f]{16}$/;

export function newSegmentName(): string {
  return `mcp_tools_shm_${randomHex(8)}`;
}

/** The file that names the current segment. It is touched after every change, which is what wakes readers. */
export function pointerPath(home: Home): string {
  return join(home.run, "segment");
}

export function snapshotPath(home: Home): string {
  return join(home.cache, "catalog.bin");
}

export function currentSegmentName(home: Home): string | undefined {
  const name = attempt(() => Deno.readTextFileSync(pointerPath(home)).trim());
  return name !== undefined && SEGMENT_NAME.test(name) ? name : undefined;
}

/** Frees the segment of a daemon that was killed. */
export function removeAbandonedSegment(home: Home): void {
  const name = currentSegmentName(home);
  if (name !== undefined) sharedMemory().unlink(name);
  removeFile(pointerPath(home));
}
