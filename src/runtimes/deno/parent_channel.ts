import { openParentChannel } from "../../process/parent.ts";
import { OWN_VARIABLES } from "./launch.ts";

/** Where Deno keeps what it downloads. Known once its variables are hidden. */
export let denoCache: string | undefined;

/** Takes over the channel to the parent, and hides from users' code all signs of how this process was started. */
export function connectToParent<Request, Reply>(onRequest: (request: Request) => void): (reply: Reply) => void {
  const exit = Deno.exit;
  hideOwnVariables();
  const send = openParentChannel(onRequest, () => exit(0));
  return (reply) => send(JSON.stringify(reply));
}

export function hideOwnVariables(): void {
  denoCache = Deno.env.get("DENO_DIR");
  for (const name of OWN_VARIABLES) Deno.env.delete(name);
}

/** Calls back for any error that nothing caught, which would otherwise end the process. */
export function onStrayError(listener: (error: unknown) => void): void {
  addEventListener("error", (event) => (event.preventDefault(), listener(event.error)));
  addEventListener("unhandledrejection", (event) => (event.preventDefault(), listener(event.reason)));
}
