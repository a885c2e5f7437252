import { setTimeout as pause } from "node:timers/promises";
import type { ToolContext } from "mcp_sdk";

/** Reports its progress. @mcpTool */
export async function testToolWithProgress(context: ToolContext): Promise<string> {
  for (const done of [0, 50, 100]) {
    context.progress(done, 100);
    await pause(50);
  }
  return "Done.";
}

/** Writes to the log, which must not reach the client. @mcpTool */
export function testLoggingTool(context: ToolContext): string {
  context.log("A line for the log.");
  return "Logged.";
}

/** Answers on a stream, which must carry no request of the server's own. @mcpTool */
export function testStreamingElicitation(context: ToolContext): string {
  context.progress(1, 1);
  return "Nothing to ask.";
}

/** Changes the list as a user would: by saving a tool. @mcpTool */
export async function testTriggerToolChange(context: ToolContext): Promise<string> {
  const id = `added_${Date.now()}`;
  const text = `/** Added while serving. @mcpTool ${id} */\nexport const added = () => "Added.";\n`;
  await Deno.writeTextFile(new URL("tool_added.ts", import.meta.url), text);
  return context.call(id);
}
