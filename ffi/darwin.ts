import { posixSharedMemory } from "./posix.ts";
import type { SharedMemory } from "./segment.ts";

const LIBRARY = "/usr/lib/libSystem.B.dylib";
// struct stat with 64-bit inodes, from <sys/stat.h>.
const STAT = { bytes: 144, mode: 4, uid: 16, size: 96 };

export function darwinSharedMemory(): SharedMemory {
  const isArm = Deno.build.arch === "aarch64";
  const libc = Deno.dlopen(LIBRARY, {
    // shm_open is variadic, and Apple arm64 reads variadic arguments from the stack. Six fillers use up the argument
    // registers, so that the last argument lands there. x64 reads the mode from the first filler.
    shm_open: { parameters: ["buffer", "i32", "u64", "u64", "u64", "u64", "u64", "u64", "u64"], result: "i32" },
    ftruncate: { parameters: ["i32", "i64"], result: "i32" },
    fstat: { name: isArm ? "fstat" : "fstat$INODE64", parameters: ["i32", "buffer"], result: "i32" },
  }).symbols;

  return posixSharedMemory({
    library: LIBRARY,
    errnoSymbol: "__error",
    createFlags: 0x200 | 0x800,
    shmOpen: (name, flags, mode) => libc.shm_open(name, flags, BigInt(mode), 0n, 0n, 0n, 0n, 0n, BigInt(mode)),
    allocate: (fd, size) => libc.ftruncate(fd, BigInt(size)),
    stat(fd) {
      const view = new DataView(new ArrayBuffer(STAT.bytes));
      if (libc.fstat(fd, view.buffer) !== 0) throw new Error("Cannot read the owner of a shared memory segment");
      return {
        uid: view.getUint32(STAT.uid, true),
        mode: view.getUint16(STAT.mode, true),
        size: Number(view.getBigInt64(STAT.size, true)),
      };
    },
  });
}
