// Looking at agents' entries, and running them, in the tests of moving servers in and out.
import { join } from "node:path";
import { launchOf } from "../../src/agents/agent.ts";
import { readConfig } from "../../src/agents/config.ts";
import { valueAt } from "../../src/formats/format.ts";
import { configIn } from "./agents.ts";
import { RawClient } from "./raw_client.ts";

export const read = (path) => Deno.readTextFileSync(path);
export const settingsOf = (box) => JSON.parse(read(join(box.home, "config.json")));
export const idsIn = async (box, agent) => (await box.json("list-tools", "--agent", agent)).map(({ id }) => id);

export async function entriesIn(box, name) {
  const file = configIn(box, name);
  return valueAt((await readConfig(file)).value, file.agent.serversPath);
}

/** Runs an agent's entry, and gives what its server says of itself. */
export async function factsThrough(box, name, server) {
  const entry = (await entriesIn(box, name))[server];
  const { command, args } = launchOf(configIn(box, name).agent, entry);
  const options = {
    args,
    cwd: box.project,
    clearEnv: true,
    env: { ...box.env, ...entry.env },
    stdin: "piped",
    stdout: "piped",
  };
  const client = await RawClient.open(new Deno.Command(command, options).spawn());
  const facts = JSON.parse(await client.call("facts"));
  await client.close();
  return facts;
}
