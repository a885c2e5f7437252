import { findExecutable } from "../../base/executables.ts";
import { matcher } from "../../base/glob.ts";
import { importsObeyPermissions } from "../../base/program.ts";
import { hang, plural, shorten } from "../../base/text.ts";
import type { Tool } from "../../catalog/types.ts";
import { guardedPaths } from "../../trust/guarded.ts";
import { describeRights, grantedOnly, type Permissions, type Rights } from "../../trust/permissions.ts";
import { findInstalled, packagesByFile } from "../../packages/installed.ts";
import { labelOf, type Release } from "../../packages/names.ts";
import { type Command, JSON_OPTION } from "../command.ts";
import { openToolbox, reachDaemon } from "../daemon_access.ts";
import { formatTable, print, printError, printJson } from "../output.ts";

const WEAK_IMPORTS = "warning: In this build, a hostile confined tool could read any of your files by " +
  "importing it. Install Deno (npm install -g deno) to prevent that.";

const LONGEST_SUMMARY = 80;

interface Entry {
  tool: Tool;
  from: Release | undefined;
  permissions: Permissions | undefined;
  rights: Rights;
}

export const command: Command<{ agent?: string; short?: boolean; json?: boolean }> = {
  summary: "List the tools",
  args: [{ name: "[glob...]", help: "only these: ids, or quoted patterns with * and ?" }],
  options: [
    { flags: "--agent <name>", help: "list only the tools that this agent may use" },
    { flags: "--short", help: "one line each: the id and the start of the description" },
    JSON_OPTION,
  ],
  async run({ home, args: patterns, options }) {
    const toolbox = await openToolbox(await reachDaemon(home), options.agent);
    const { daemon } = toolbox;
    const isWanted = matcher(patterns.length > 0 ? patterns : ["*"]);
    const tools = toolbox.tools().filter(({ id }) => isWanted(id));
    const packages = packagesByFile(findInstalled(daemon.catalog().toolsDirs).packages);
    const guarded = guardedPaths(home, daemon.catalog().sources);
    const sources = new Map(daemon.catalog().sources.map((source) => [source.id, source]));
    const entries = tools.map((tool): Entry => {
      const permissions = sources.get(tool.source)?.permissions;
      const rights = describeRights(permissions, guarded);
      return { tool, from: packages.get(tool.source), permissions, rights };
    });
    if (options.json) printJson(options.short ? tools.map(toSummary) : entries.map(toRecord));
    else if (tools.length === 0 && patterns.length > 0) printError("No id matches. Try `mcp-discovery search WORDS`.");
    else if (tools.length === 0) printError("No tools. Make one with `mcp-discovery new NAME`.");
    else if (options.short) print(formatTable(tools.map(toSummary).map(({ id, description }) => [id, description])));
    else print(entries.map(toBlock).join("\n"));

    const isAirtight = importsObeyPermissions() || findExecutable("deno", toolbox.environment().PATH);
    if (!isAirtight && entries.some(({ rights }) => rights.confined)) printError(WEAK_IMPORTS);
    const { length } = toolbox.problems();
    if (length > 0) printError(`${plural(length, "problem")}. See \`mcp-discovery check\`.`);
  },
};

function isoTime({ lastModified }: Tool): string {
  return new Date(lastModified / 1000).toISOString();
}

function toSummary({ id, description }: Tool): { id: string; description: string } {
  return { id, description: shorten(description.trim().split(/\r?\n/, 1)[0], LONGEST_SUMMARY) };
}

function toBlock({ tool, from, rights }: Entry): string {
  const fields = {
    id: tool.id,
    name: tool.name,
    description: tool.description,
    last_modified: isoTime(tool),
    rights: rights.summary,
    ...from && { package: labelOf(from) },
  };
  return `- ${Object.entries(fields).map(([key, value]) => `${key}: ${hang(value, "    ")}`.trimEnd()).join("\n  ")}`;
}

function toRecord({ tool, from, permissions, rights }: Entry): object {
  return {
    id: tool.id,
    name: tool.name,
    description: tool.description,
    last_modified: isoTime(tool),
    input_schema: JSON.parse(tool.inputSchema),
    output_schema: JSON.parse(tool.outputSchema ?? "null"),
    source: tool.source,
    confined: rights.confined,
    rights: rights.summary,
    permissions: permissions ? grantedOnly(permissions) : null,
    package: from ? { name: from.name, version: from.version } : null,
  };
}
