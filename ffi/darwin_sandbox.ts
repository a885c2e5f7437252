/** Whether Seatbelt confines a process. With no operation named, `sandbox_check` answers just that, and -1 on an error. */
export function isSandboxed(pid: number): boolean {
  const system = Deno.dlopen("/usr/lib/libSystem.B.dylib", {
    sandbox_check: { parameters: ["i32", "pointer", "i32"], result: "i32" },
  });
  try {
    return system.symbols.sandbox_check(pid, null, 0) !== 0;
  } finally {
    system.close();
  }
}
