import { attempt } from "../base/files.ts";

/**
 * Opens an http or https address in `$BROWSER`, else in the system's browser, and does not wait. It may not work, so
 * print the address too. The address is always one argument, and no shell reads it.
 */
export function openInBrowser(address: string): void {
  const named = Deno.env.get("BROWSER");
  // A path with spaces, or a command with arguments.
  const candidates = named ? [[named], named.split(/\s+/).filter((word) => word !== "%s")] : systemOpeners();
  for (const [command, ...args] of candidates) {
    const streams = { stdin: "null", stdout: "null", stderr: "null" } as const;
    const child = attempt(() =>
      new Deno.Command(command, { args: [...args, address], ...streams, detached: true }).spawn()
    );
    if (child) return child.unref();
  }
}

function systemOpeners(): string[][] {
  // `start` needs cmd, which ends a command at `&`, and explorer takes no address that has a query.
  const windows = ["rundll32.exe", "url.dll,FileProtocolHandler"];
  if (Deno.build.os === "windows") return [windows];
  if (Deno.build.os === "darwin") return [["open"]];
  // With no display, xdg-open would start a text browser in the terminal. WSL has a display, but rarely a browser.
  const desktop = Deno.env.get("DISPLAY") || Deno.env.get("WAYLAND_DISPLAY") ? [["xdg-open"]] : [];
  return Deno.env.get("WSL_DISTRO_NAME") ? [windows, ...desktop] : desktop;
}
