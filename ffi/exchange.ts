// From <fcntl.h> and <linux/fs.h>, and from macOS's <sys/stdio.h>.
const AT_FDCWD = -100;
const RENAME_EXCHANGE = 2;
const RENAME_SWAP = 2;

/**
 * Makes two paths trade places in one step. False, with nothing changed, where that cannot be done: on Windows, on a
 * file system such as NFS, or with a C library that lacks the call.
 */
export function exchangePaths(first: string, second: string): boolean {
  const [a, b] = [first, second].map((path) => new TextEncoder().encode(`${path}\0`));
  try {
    if (Deno.build.os === "linux") {
      const { renameat2 } = Deno.dlopen("libc.so.6", {
        renameat2: { parameters: ["i32", "buffer", "i32", "buffer", "u32"], result: "i32" },
      }).symbols;
      return renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE) === 0;
    }
    if (Deno.build.os === "darwin") {
      const { renamex_np } = Deno.dlopen("/usr/lib/libSystem.B.dylib", {
        renamex_np: { parameters: ["buffer", "buffer", "u32"], result: "i32" },
      }).symbols;
      return renamex_np(a, b, RENAME_SWAP) === 0;
    }
  } catch {
    // The symbol is missing.
  }
  return false;
}
