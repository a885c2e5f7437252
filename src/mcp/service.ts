// What one `serve` offers, on any transport and in either era of the protocol.
import {
  type CallToolResult,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { agentNamed } from "../agents/registry.ts";
import { trimWhenIdle } from "../base/idle_memory.ts";
import { VERSION } from "../base/version.ts";
import type { Tool } from "../catalog/types.ts";
import { CallFailure } from "../session/errors.ts";
import type { CallOptions, Runner } from "../session/runner.ts";
import type { Toolbox } from "../session/toolbox.ts";
import { checkArguments } from "../session/validation.ts";
import { CALL_TOOL, search, SEARCH_TOOL } from "./builtins.ts";
import { instructionsFor } from "./instructions.ts";
import { Listing } from "./listing.ts";
import { errorResult, toMcpResult, valueResult } from "./results.ts";

export class ToolService {
  readonly #listing: Listing;

  /** `ready` resolves when the list is worth showing. Some agents ask only once. */
  constructor(
    private readonly toolbox: Toolbox,
    private readonly runner: Runner,
    private readonly ready: Promise<unknown>,
  ) {
    this.#listing = new Listing(agentNamed(toolbox.caller.agent));
  }

  /** A server object speaks one era of the protocol, so each connection gets its own. */
  createServer(): McpServer {
    const mcp = new McpServer({ name: "mcp-discovery", version: VERSION }, {
      capabilities: { tools: { listChanged: true } },
      instructions: instructionsFor(this.toolbox.toolsFolder()),
    });
    mcp.server.setRequestHandler("tools/list", async ({ params }) => {
      if (params?.cursor) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "The list has only one page.");
      await this.ready;
      trimWhenIdle();
      return { tools: this.#listing.of(this.toolbox.tools()) };
    });
    mcp.server.setRequestHandler(
      "tools/call",
      ({ params }, context) => this.#call(params.name, params.arguments, callOptionsOf(context)),
    );
    // Over HTTP the SDK asks this, to check the arguments that a schema has clients repeat in headers.
    mcp.toolInputSchemaJson = (name) => {
      const id = this.#idOf(name);
      const schema = this.toolbox.tools().find((tool) => tool.id === id)?.inputSchema;
      return schema?.includes("x-mcp-header") ? JSON.parse(schema) : undefined;
    };
    return mcp;
  }

  /** Calls back when what `tools/list` gives has changed. An edit to a tool's body alone is no such change. */
  async onListChanged(listener: () => void): Promise<void> {
    await this.ready;
    let last = this.toolbox.tools();
    this.toolbox.onChange(() => {
      trimWhenIdle();
      const before = last;
      const after = this.toolbox.tools();
      last = after;
      if (before.length !== after.length || after.some((tool, index) => !looksTheSame(tool, before[index]))) listener();
    });
  }

  #idOf(name: string): string {
    return this.#listing.idOf(name, () => this.toolbox.tools());
  }

  async #call(name: string, args: unknown, options: CallOptions): Promise<CallToolResult> {
    trimWhenIdle();
    try {
      if (name === SEARCH_TOOL.id) {
        const { query = "" } = checkArguments(SEARCH_TOOL, args);
        return valueResult(await search(this.toolbox, query as string));
      }
      if (name === CALL_TOOL.id) {
        const { id, arguments: inner } = checkArguments(CALL_TOOL, args);
        return toMcpResult(await this.runner.call(this.#idOf(id as string), inner, options));
      }
    } catch (error) {
      if (error instanceof CallFailure) return errorResult(error.message);
      throw error;
    }
    const result = await this.runner.call(this.#idOf(name), args, options);
    if (result.kind === "error" && result.cause === "unknown") {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, result.message);
    }
    if (result.kind === "error" && result.protocolError) {
      throw new ProtocolError(result.protocolError.code, result.message, result.protocolError.data);
    }
    return toMcpResult(result);
  }
}

const LISTED_FIELDS = [
  "id",
  "name",
  "description",
  "inputSchema",
  "outputSchema",
  "readOnly",
  "destructive",
  "idempotent",
  "openWorld",
] as const;

function looksTheSame(a: Tool, b: Tool): boolean {
  return a === b || LISTED_FIELDS.every((field) => a[field] === b[field]);
}

function callOptionsOf({ mcpReq: request }: ServerContext): CallOptions {
  const progressToken = request._meta?.progressToken;
  let highest = -Infinity;
  return {
    signal: request.signal,
    onProgress({ done, total, message }) {
      // The protocol wants numbers that only rise, and a client may hang up over a malformed notification.
      if (progressToken === undefined || !Number.isFinite(done) || done <= highest) return;
      const params = {
        progressToken,
        progress: highest = done,
        total: Number.isFinite(total) ? total : undefined,
        message: typeof message === "string" ? message : undefined,
      };
      request.notify({ method: "notifications/progress", params }).catch(() => {});
    },
  };
}
