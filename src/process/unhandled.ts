/** For a process that holds secrets. The report has the error's type and stack, but not its message, which may quote one. */
export function onUnhandledError(listener: (report: string) => void): void {
  const report = (error: unknown): void => {
    const { name, stack } = Object(error);
    const frames = String(stack).split("\n").filter((line) => /^\s+at /.test(line));
    listener([`An error in mcp-discovery itself: ${name}`, ...frames].join("\n"));
  };
  addEventListener("error", (event) => (event.preventDefault(), report(event.error)));
  addEventListener("unhandledrejection", (event) => (event.preventDefault(), report(event.reason)));
}
