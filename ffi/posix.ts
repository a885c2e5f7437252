import type { Segment, SharedMemory } from "./segment.ts";

/** What differs between one libc and another. */
export interface PosixPlatform {
  library: string;
  /** The function that gives the address of `errno`. */
  errnoSymbol: string;
  /** `O_CREAT | O_EXCL`. */
  createFlags: number;
  shmOpen(name: Uint8Array<ArrayBuffer>, flags: number, mode: number): number;
  /** Gives a new segment its size. Returns 0, or an error number, or -1 with `errno` set. */
  allocate(fd: number, size: number): number;
  stat(fd: number): { uid: number | null; mode: number; size: number };
}

const O_RDONLY = 0;
const O_RDWR = 2;
const PROT_READ = 1;
const PROT_WRITE = 2;
const MAP_SHARED = 1;
const MAP_FAILED = 0xffff_ffff_ffff_ffffn;

export function posixSharedMemory(platform: PosixPlatform): SharedMemory {
  const libc = Deno.dlopen(platform.library, {
    mmap: { parameters: ["pointer", "usize", "i32", "i32", "i32", "i64"], result: "pointer" },
    munmap: { parameters: ["pointer", "usize"], result: "i32" },
    close: { parameters: ["i32"], result: "i32" },
    shm_unlink: { parameters: ["buffer"], result: "i32" },
    strerror: { parameters: ["i32"], result: "pointer" },
    errno: { name: platform.errnoSymbol, parameters: [], result: "pointer" },
  }).symbols;

  const cName = (name: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(`/${name}\0`);

  function failure(action: string, name: string, code = -1): Error {
    const errno = code > 0 ? code : new Deno.UnsafePointerView(libc.errno()!).getInt32();
    const reason = Deno.UnsafePointerView.getCString(libc.strerror(errno)!);
    return new Error(`Cannot ${action} shared memory ${name}: ${reason}`);
  }

  function map(name: string, fd: number, size: number, protection: number): Segment {
    const address = libc.mmap(null, BigInt(size), protection, MAP_SHARED, fd, 0n);
    if (address === null || Deno.UnsafePointer.value(address) === MAP_FAILED) throw failure("map", name);
    return {
      memory: Deno.UnsafePointerView.getArrayBuffer(address, size),
      close: () => void libc.munmap(address, BigInt(size)),
    };
  }

  return {
    create(name: string, size: number): Segment {
      const fd = platform.shmOpen(cName(name), O_RDWR | platform.createFlags, 0o600);
      if (fd < 0) throw failure("create", name);
      try {
        const code = platform.allocate(fd, size);
        if (code !== 0) throw failure("allocate", name, code);
        return map(name, fd, size, PROT_READ | PROT_WRITE);
      } catch (error) {
        libc.shm_unlink(cName(name));
        throw error;
      } finally {
        libc.close(fd);
      }
    },

    open(name: string): Segment {
      const fd = platform.shmOpen(cName(name), O_RDONLY, 0);
      if (fd < 0) throw failure("open", name);
      try {
        const { uid, mode, size } = platform.stat(fd);
        if (uid !== Deno.uid()) throw new Error(`Shared memory ${name} belongs to another user (uid ${uid})`);
        if (mode & 0o077) throw new Error(`Shared memory ${name} is open to other users`);
        return map(name, fd, size, PROT_READ);
      } finally {
        libc.close(fd);
      }
    },

    unlink: (name: string): void => void libc.shm_unlink(cName(name)),
  };
}
