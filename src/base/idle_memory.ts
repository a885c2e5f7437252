// The daemon and each `serve` spend nearly all their lives idle. Left alone, V8 and the allocator would keep what the
// last burst of work needed, which is about a third of such a process.
import { trimAllocator } from "../../ffi/allocator.ts";
import { attempt } from "./files.ts";

/** Longer than an indexer lingers, so that its end is swept up too. */
const QUIET_MS = 12_000;
/** A full collection takes some 40 ms, which a smaller gain is not worth. */
const WORTHWHILE_BYTES = 3 * 1024 * 1024;

let lastWorkMs = 0;
let isWaiting = false;
let trimmedBytes = 0;
let collectGarbage: (() => void) | undefined;

/** Call it at each piece of work. Memory is given back once they stop coming. */
export function trimWhenIdle(): void {
  lastWorkMs = performance.now();
  if (!isWaiting) waitForQuiet();
}

function waitForQuiet(): void {
  const leftMs = lastWorkMs + QUIET_MS - performance.now();
  isWaiting = leftMs > 0;
  if (isWaiting) Deno.unrefTimer(setTimeout(waitForQuiet, leftMs));
  else if (Deno.memoryUsage().rss > trimmedBytes + WORTHWHILE_BYTES) attempt(trim);
}

function trim(): void {
  if (!collectGarbage) {
    // The one way to reach the collector without a flag on the command line.
    globalThis.process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
    collectGarbage = globalThis.process.getBuiltinModule("node:vm").runInNewContext("gc");
  }
  collectGarbage!();
  trimAllocator();
  trimmedBytes = Deno.memoryUsage().rss;
}
