// From <sys/un.h>.
const SOL_LOCAL = 0;
const LOCAL_PEERPID = 2;
const ADDRESS_BYTES = 106;
const PATH_OFFSET = 2;

const SYMBOLS = {
  sandbox_check: { parameters: ["i32", "pointer", "i32"], result: "i32" },
  getsockname: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  getsockopt: { parameters: ["i32", "i32", "i32", "buffer", "buffer"], result: "i32" },
} as const;

let library: Deno.DynamicLibrary<typeof SYMBOLS> | undefined;

function system(): Deno.DynamicLibrary<typeof SYMBOLS>["symbols"] {
  return (library ??= Deno.dlopen("/usr/lib/libSystem.B.dylib", SYMBOLS)).symbols;
}

/** Whether Seatbelt confines a process. With no operation named, `sandbox_check` answers just that, and -1 on an error. */
export function isSandboxed(pid: number): boolean {
  return system().sandbox_check(pid, null, 0) !== 0;
}

/** The PID at the far end of each connection that this process has accepted on a Unix socket, by descriptor. */
export function peersOf(socketPath: string): Map<number, number> {
  const { getsockname, getsockopt } = system();
  const peers = new Map<number, number>();
  for (const { name } of Deno.readDirSync("/dev/fd")) {
    const [fd, address, pid] = [Number(name), new Uint8Array(ADDRESS_BYTES), new Int32Array(1)];
    if (getsockname(fd, address, Uint32Array.of(address.length)) !== 0) continue;
    const [path] = new TextDecoder().decode(address.subarray(PATH_OFFSET)).split("\0", 1);
    if (path !== socketPath) continue;
    if (getsockopt(fd, SOL_LOCAL, LOCAL_PEERPID, pid, Uint32Array.of(pid.byteLength)) === 0) peers.set(fd, pid[0]);
  }
  return peers;
}
