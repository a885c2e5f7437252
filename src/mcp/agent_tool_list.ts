// The tool list in the form that one agent accepts.
import type { Tool as McpTool } from "@modelcontextprotocol/server";
import CRC32 from "crc-32";
import type { Agent } from "../agents/agent.ts";
import type { Tool } from "../catalog/types.ts";
import { listedInputSchema } from "../schemas/plain.ts";
import type { Schema } from "../schemas/schema.ts";
import type { ShortList } from "../session/short_list.ts";
import { CALL_TOOL, SEARCH_TOOL, searchToolFor } from "./builtins.ts";

const CHECKSUM_ENDING = /_[0-9a-f]{8}$/;

export class AgentToolList {
  /** With no agent, it is a client that we know nothing about. */
  constructor(private readonly agent: Agent | undefined, private readonly shortList: ShortList) {}

  /** The answer to `tools/list`. */
  of(tools: Tool[], isModern = false): McpTool[] {
    // The modern protocol requires a root to be kept whole, but the agents that we know hand it to APIs that refuse it.
    const keepsRoot = isModern && !this.agent;
    const ids = new Set(tools.map(({ id }) => id));
    return this.shown(tools).map((tool) => listTool(tool, this.#nameOf(tool.id, ids), keepsRoot));
  }

  /** The tools of that answer. What is left out can still be found and called through the built-in ones. */
  shown(tools: Tool[]): Tool[] {
    const { followsListChanges = false, toolCap = Infinity } = this.agent ?? {};
    const most = Math.min(toolCap, this.shortList.most());
    const isComplete = followsListChanges && tools.length < most;
    const others = isComplete ? [] : [CALL_TOOL];
    const { listed, otherKinds } = this.shortList.choose(tools, most - 1 - others.length);
    const builtIn = [otherKinds ? searchToolFor(otherKinds) : SEARCH_TOOL, ...others];
    // Other servers count towards a cap too, and it is the end of a list that an agent then drops.
    return most === Infinity ? [...listed, ...builtIn] : [...builtIn, ...listed];
  }

  /** The id behind a listed name. */
  idOf(name: string, tools: () => Tool[]): string {
    if (!this.agent || !CHECKSUM_ENDING.test(name) || tools().some(({ id }) => id === name)) return name;
    return tools().find(({ id }) => this.#shortName(id) === name)?.id ?? name;
  }

  #nameOf(id: string, ids: Set<string>): string {
    if (!this.agent) return id;
    // Codex and Hermes spell "-" as "_", which would give two tools one name.
    const hasTwin = id.includes("-") && ids.has(id.replaceAll("-", "_"));
    return hasTwin || id.length > this.agent.longestToolName ? this.#shortName(id) : id;
  }

  /** Depends on the id alone, so an approval that names it keeps working. */
  #shortName(id: string): string {
    const ending = `_${(CRC32.str(id) >>> 0).toString(16).padStart(8, "0")}`;
    return id.slice(0, this.agent!.longestToolName - ending.length) + ending;
  }
}

/** Agents take only an object as structured content, and some drop every tool over an output schema of another type. */
function listedOutputSchema({ outputSchema }: Tool): Schema | undefined {
  const schema: Schema | undefined = outputSchema && JSON.parse(outputSchema);
  return schema?.type === "object" ? schema : undefined;
}

function listTool(tool: Tool, listedName: string, keepsRoot: boolean): McpTool {
  const { name, description, readOnly, destructive, idempotent, openWorld } = tool;
  const title = name === listedName ? undefined : name;
  const extras = JSON.parse(tool.extras ?? "{}");
  const annotations = {
    ...extras.annotations,
    title,
    readOnlyHint: readOnly,
    destructiveHint: destructive,
    idempotentHint: idempotent,
    openWorldHint: openWorld,
  };
  return {
    ...extras,
    name: listedName,
    title,
    description,
    inputSchema: listedInputSchema(tool.inputSchema, keepsRoot) as McpTool["inputSchema"],
    outputSchema: listedOutputSchema(tool) as McpTool["outputSchema"],
    annotations: Object.values(annotations).some((value) => value !== undefined) ? annotations : undefined,
  };
}
