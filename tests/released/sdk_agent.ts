// An agent on the TypeScript SDK whose path it is given. Each line of input is a call, [id, arguments], and is answered
// by a line with the registered ids and the call's value or error.
import process from "node:process";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { autoDiscoverTools } = await import(pathToFileURL(Deno.args[0]).href);
const tools = new Map();
await using _discovery = await autoDiscoverTools({
  registerTool: (tool) => tools.set(tool.id, tool),
  unregisterTool: (id) => tools.delete(id),
});
for await (const line of createInterface({ input: process.stdin })) {
  const [id, args] = JSON.parse(line);
  const outcome = await tools.get(id)?.(args).then((value) => ({ value }), ({ message }) => ({ error: message }));
  console.log(JSON.stringify({ ids: [...tools.keys()].sort(), ...outcome }));
}
