/** What the model is told about this server. Some agents repeat it for every tool, so it is kept short. */
export function instructionsFor(toolsFolder: string): string {
  return `These are the user's own tools, shared by all their agents. To add one, save tool_NAME.ts in ${toolsFolder}:

/**
 * What it does.
 * @param text What this is.
 * @mcpTool
 */
export function myTool(text: string): string { return text; }

It works at once. discovery_search finds tools and reports mistakes in tool files; discovery_call, where offered, runs \
a tool that your list lacks.`;
}
