import { darwinSharedMemory } from "./darwin.ts";
import { linuxSharedMemory } from "./linux.ts";
import type { SharedMemory } from "./segment.ts";
import { windowsSharedMemory } from "./windows.ts";

export type { Segment } from "./segment.ts";

const PLATFORMS: Partial<Record<typeof Deno.build.os, () => SharedMemory>> = {
  linux: linuxSharedMemory,
  darwin: darwinSharedMemory,
  windows: windowsSharedMemory,
};

let loaded: SharedMemory | undefined;

/** This platform's shared memory. Throws where there is none. */
export function sharedMemory(): SharedMemory {
  const load = PLATFORMS[Deno.build.os];
  if (!load) throw new Error(`Shared memory is not supported on ${Deno.build.os}`);
  return loaded ??= load();
}
