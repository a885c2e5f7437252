import { hang, plural } from "../../base/text.ts";
import type { Tool } from "../../catalog/types.ts";
import { findInstalled, packagesByFile } from "../../packages/installed.ts";
import { labelOf, type Release } from "../../packages/names.ts";
import { Toolbox } from "../../runner/toolbox.ts";
import { type Command, JSON_OPTION } from "../command.ts";
import { reachDaemon } from "../daemon_access.ts";
import { print, printError, printJson } from "../output.ts";

export const command: Command<{ agent?: string; json?: boolean }> = {
  summary: "List the tools",
  options: [{ flags: "--agent <name>", help: "list only the tools that this agent may use" }, JSON_OPTION],
  async run({ home, options }) {
    const daemon = await reachDaemon(home);
    await daemon.refresh();
    const toolbox = new Toolbox(daemon, { agent: options.agent });
    const tools = toolbox.tools();
    const packages = packagesByFile(findInstalled(daemon.catalog().toolsDirs).packages);
    if (options.json) printJson(tools.map((tool) => toRecord(tool, packages.get(tool.source))));
    else if (tools.length === 0) printError("No tools. Make one with `mcp-discovery new NAME`.");
    else print(tools.map((tool) => toBlock(tool, packages.get(tool.source))).join("\n"));

    const { length } = toolbox.problems();
    if (length > 0) printError(`${plural(length, "problem")}. See \`mcp-discovery check\`.`);
  },
};

function isoTime({ lastModified }: Tool): string {
  return new Date(lastModified / 1000).toISOString();
}

function toBlock(tool: Tool, from: Release | undefined): string {
  const fields = {
    id: tool.id,
    name: tool.name,
    description: tool.description,
    last_modified: isoTime(tool),
    ...from && { package: labelOf(from) },
  };
  return `- ${Object.entries(fields).map(([key, value]) => `${key}: ${hang(value, "    ")}`.trimEnd()).join("\n  ")}`;
}

function toRecord(tool: Tool, from: Release | undefined): object {
  return {
    id: tool.id,
    name: tool.name,
    description: tool.description,
    last_modified: isoTime(tool),
    input_schema: JSON.parse(tool.inputSchema),
    output_schema: JSON.parse(tool.outputSchema ?? "null"),
    source: tool.source,
    package: from ? { name: from.name, version: from.version } : null,
  };
}
