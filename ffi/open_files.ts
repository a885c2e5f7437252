// From <sys/resource.h>, and from macOS's <sys/syslimits.h>.
const RLIMIT_NOFILE = Deno.build.os === "darwin" ? 8 : 7;
const DARWIN_OPEN_MAX = 10_240n;

/** Lets this process and its children open as many files as the system allows. macOS starts them at 256. */
export function raiseOpenFileLimit(): void {
  if (Deno.build.os === "windows") return;
  const isDarwin = Deno.build.os === "darwin";
  const libc = Deno.dlopen(isDarwin ? "/usr/lib/libSystem.B.dylib" : "libc.so.6", {
    getrlimit: { parameters: ["i32", "buffer"], result: "i32" },
    setrlimit: { parameters: ["i32", "buffer"], result: "i32" },
  });
  const limits = new BigUint64Array(2);
  libc.symbols.getrlimit(RLIMIT_NOFILE, limits);
  const [current, hard] = limits;
  // macOS gives its hard limit as infinite, and may refuse more than OPEN_MAX.
  const wanted = isDarwin && hard > DARWIN_OPEN_MAX ? DARWIN_OPEN_MAX : hard;
  if (wanted > current) libc.symbols.setrlimit(RLIMIT_NOFILE, BigUint64Array.of(wanted, hard));
  libc.close();
}
