import type { Segment, SharedMemory } from "./segment.ts";
import { type Handle, openKernel32, wide } from "./win32.ts";
import { windowsSecurity } from "./windows_security.ts";

/** INVALID_HANDLE_VALUE, which asks for memory rather than a file. */
const NO_FILE = -1n;
const PAGE_READWRITE = 0x4;
const FILE_MAP_WRITE = 0x2;
const FILE_MAP_READ = 0x4;
const READ_CONTROL = 0x20000;
const ERROR_ALREADY_EXISTS = 183;
// MEMORY_BASIC_INFORMATION, in 8-byte words.
const REGION = { words: 6, size: 3 };

export function windowsSharedMemory(): SharedMemory {
  const kernel = openKernel32({
    CreateFileMappingW: { parameters: ["isize", "buffer", "u32", "u32", "u32", "buffer"], result: "pointer" },
    OpenFileMappingW: { parameters: ["u32", "i32", "buffer"], result: "pointer" },
    MapViewOfFile: { parameters: ["pointer", "u32", "u32", "u32", "usize"], result: "pointer" },
    UnmapViewOfFile: { parameters: ["pointer"], result: "i32" },
    VirtualQuery: { parameters: ["pointer", "buffer", "usize"], result: "usize" },
  });
  const security = windowsSecurity();

  // The global namespace takes a privilege. From another logon session, readers use the snapshot.
  const objectName = (name: string): Uint16Array<ArrayBuffer> => wide(`Local\\${name}`);

  function failure(action: string, name: string, code = kernel.GetLastError()): Error {
    return new Error(`Cannot ${action} shared memory ${name}: Windows error ${code}`);
  }

  function refuse(handle: Handle, error: Error): never {
    kernel.CloseHandle(handle);
    throw error;
  }

  /** The handle stays open with the view: a name dies with its last handle. */
  function map(name: string, handle: Handle, access: number): Segment {
    const address = kernel.MapViewOfFile(handle, access, 0, 0, 0n) ?? refuse(handle, failure("map", name));
    const region = new BigUint64Array(REGION.words);
    kernel.VirtualQuery(address, region, BigInt(region.byteLength));
    return {
      memory: Deno.UnsafePointerView.getArrayBuffer(address, Number(region[REGION.size])),
      close() {
        kernel.UnmapViewOfFile(address);
        kernel.CloseHandle(handle);
      },
    };
  }

  return {
    create(name: string, size: number): Segment {
      const [high, low] = [Math.floor(size / 2 ** 32), size >>> 0];
      const { privateAttributes } = security;
      const handle = kernel.CreateFileMappingW(NO_FILE, privateAttributes, PAGE_READWRITE, high, low, objectName(name));
      const code = kernel.GetLastError();
      if (handle === null) throw failure("create", name, code);
      if (code === ERROR_ALREADY_EXISTS) refuse(handle, failure("create", name, code));
      return map(name, handle, FILE_MAP_WRITE);
    },

    open(name: string): Segment {
      const handle = kernel.OpenFileMappingW(FILE_MAP_READ | READ_CONTROL, 0, objectName(name));
      if (handle === null) throw failure("open", name);
      const { isOwn, isPrivate } = security.inspect(handle);
      if (!isOwn) refuse(handle, new Error(`Shared memory ${name} belongs to another user`));
      if (!isPrivate) refuse(handle, new Error(`Shared memory ${name} is open to other users`));
      return map(name, handle, FILE_MAP_READ);
    },

    // Windows frees the name by itself, when the last process closes the segment.
    unlink(): void {},
  };
}
