const STOP_SIGNALS: Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM"];

/** Resolves at Ctrl-C or its like, which then no longer ends the process by itself. */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => STOP_SIGNALS.forEach((name) => Deno.addSignalListener(name, resolve)));
}
