// The smallest agent: it lists the tools, and calls one.
//   deno run -A examples/agents/agent.ts days_between '{"start": "2026-01-01", "end": "2026-03-01"}'
import { autoDiscoverTools, type Tool, ToolError } from "../../sdk/typescript/mod.ts";

const [id, args = "{}"] = Deno.args;
const tools = new Map<string, Tool>();
await using _discovery = await autoDiscoverTools({
  registerTool: (tool) => tools.set(tool.id, tool),
  unregisterTool: (id) => tools.delete(id),
});

try {
  const tool = tools.get(id);
  if (!tool) throw new ToolError(`Name one of these tools: ${[...tools.keys()].join(", ")}`);
  console.log(JSON.stringify(await tool(JSON.parse(args))));
} catch (error) {
  if (!(error instanceof ToolError)) throw error;
  console.error(error.message);
  Deno.exitCode = 1;
}
