// What commands ask of the hubs of a home. There is more than one only while sessions from before an upgrade are open.
import { join } from "node:path";
import { attempt } from "../base/files.ts";
import { within } from "../base/waiting.ts";
import type { Home } from "../home/home.ts";
import type { Greeting, HubStatus, Opening } from "./protocol.ts";
import { HubLink, socketsIn } from "./socket.ts";

/** These are what people run when something is stuck. */
const PATIENCE_MS = 3000;

/** It never starts one. */
export function hubStatuses(home: Home): Promise<HubStatus[]> {
  return askAll(home, { type: "status" });
}

/** Ends each hub now if it has no session, and else with its last. */
export async function stopHubs(home: Home): Promise<void> {
  await askAll(home, { type: "stop" });
}

async function askAll(home: Home, opening: Opening): Promise<HubStatus[]> {
  const answers = await Promise.all(
    socketsIn(home.run).map(async (name) => {
      const link = await HubLink.connect(home.run, name);
      if (!link && opening.type === "stop") attempt(() => Deno.removeSync(join(home.run, name)));
      return link && await within(PATIENCE_MS, ask(link, opening)).finally(() => link.channel.close());
    }),
  );
  return answers.filter((status) => status !== undefined);
}

async function ask(link: HubLink, opening: Opening): Promise<HubStatus | undefined> {
  link.channel.send(JSON.stringify(opening));
  await link.hear<Greeting>();
  const status = await link.hear<HubStatus>();
  await link.channel.ended;
  return status;
}
