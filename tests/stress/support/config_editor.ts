// Connects and disconnects until it is killed. Its arguments are the home, then each agent's name and config.
import { connect, disconnect } from "../../../src/agents/connection.ts";
import { agentNamed } from "../../../src/agents/registry.ts";
import { Home } from "../../../src/home/home.ts";

const home = new Home(Deno.args[0]);
const files = JSON.parse(Deno.args[1]).map(([name, config]) => ({ agent: agentNamed(name), config, skills: [] }));
const [last] = Deno.args.slice(2);

for (let isFirst = true;; isFirst = false) {
  for (const file of files) await connect(home, file);
  if (last === "connect") break;
  if (isFirst) console.log("editing");
  for (const file of files) await disconnect(home, file);
  if (last === "disconnect") break;
}
