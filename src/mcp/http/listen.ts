import { messageOf, UserError } from "../../base/problem.ts";

export const LOOPBACK = "127.0.0.1";

export function listen(port: number, handler: Deno.ServeHandler<Deno.NetAddr>): Deno.HttpServer<Deno.NetAddr> {
  // This variable would override the address, and could put the server on a public one.
  Deno.env.delete("DENO_SERVE_ADDRESS");
  hideLegacyAbortWarning();
  try {
    return Deno.serve({ hostname: LOOPBACK, port, onListen: () => {} }, handler);
  } catch (error) {
    throw new UserError(
      `Cannot listen on ${LOOPBACK}:${port}: ${messageOf(error)}\n  Name another port, or 0 for any that is free.`,
    );
  }
}

/**
 * A compiled binary ignores `no-legacy-abort`, so a request's signal also fires once it has been answered. That does no
 * harm, but Deno would tell the user to pass a flag that the binary does not take.
 */
function hideLegacyAbortWarning(): void {
  const { warn } = console;
  console.warn = (...parts: unknown[]): void => {
    if (!String(parts[0]).includes("--unstable-no-legacy-abort")) warn(...parts);
  };
}
