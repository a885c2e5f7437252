// The hub role. It listens first and loads the rest meanwhile, as a relay is waiting.
import { Home } from "../home/home.ts";
import { listen } from "./socket.ts";

export async function main([root]: string[]): Promise<void> {
  const home = new Home(root);
  // It was started in the background of a shell, which leaves the first two ignored for all that it starts in turn.
  for (const signal of ["SIGINT", "SIGQUIT", "SIGTERM"] as const) {
    Deno.addSignalListener(signal, () => hub ? hub.end() : Deno.exit(0));
  }
  let hub: { end(): void } | undefined = undefined;
  const listener = listen(home.run);
  Deno.stdout.writeSync(new Uint8Array([10]));
  hub = new (await import("./hub.ts")).Hub(home, listener);
}
