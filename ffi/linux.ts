import { posixSharedMemory } from "./posix.ts";
import type { SharedMemory } from "./segment.ts";

// Before glibc 2.34 shm_open lived in librt. Looking there finds libc's symbols too, in every version.
const LIBRARY = "librt.so.1";

export function linuxSharedMemory(): SharedMemory {
  const libc = Deno.dlopen(LIBRARY, {
    shm_open: { parameters: ["buffer", "i32", "u32"], result: "i32" },
    posix_fallocate: { parameters: ["i32", "i64", "i64"], result: "i32" },
  }).symbols;

  const memory = posixSharedMemory({
    library: LIBRARY,
    errnoSymbol: "__errno_location",
    createFlags: 0o100 | 0o200,
    shmOpen: libc.shm_open,
    // ftruncate would leave the pages unreserved, and a full /dev/shm would then be a SIGBUS at the first write.
    allocate: (fd, size) => libc.posix_fallocate(fd, 0n, BigInt(size)),
    // struct stat has a layout per architecture; /proc answers for the same open file without one.
    stat(fd) {
      const { uid, mode, size } = Deno.statSync(`/proc/self/fd/${fd}`);
      return { uid, mode: mode!, size };
    },
  });
  return { ...memory, folder: "/dev/shm" };
}
