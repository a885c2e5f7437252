import { attempt } from "../base/files.ts";

/**
 * Opens an http or https address in `$BROWSER`, else in the system's browser, and does not wait. It may not work, so
 * print the address too. The address is always one argument, and no shell reads it.
 */
export function openInBrowser(address: string): void {
  const named = Deno.env.get("BROWSER");
  const system = { darwin: ["open"], windows: ["rundll32", "url.dll,FileProtocolHandler"] }[Deno.build.os as string];
  // With no display, xdg-open would start a text browser in the terminal.
  const desktop = Deno.env.get("DISPLAY") || Deno.env.get("WAYLAND_DISPLAY") ? ["xdg-open"] : undefined;
  // A path with spaces, or a command with arguments.
  const candidates = named ? [[named], named.split(/\s+/).filter((word) => word !== "%s")] : [system ?? desktop ?? []];
  for (const [command, ...args] of candidates) {
    const streams = { stdin: "null", stdout: "null", stderr: "null" } as const;
    const child = attempt(() =>
      new Deno.Command(command, { args: [...args, address], ...streams, detached: true }).spawn()
    );
    if (child) return child.unref();
  }
}
