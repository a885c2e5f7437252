// opencode's custom tools: exports of the form { description, args, execute }, as its `tool()` makes them.
import { dirname, join } from "node:path";
import type { ToolContext } from "../../../../sdk/typescript/mcp_sdk.ts";
import { statOf } from "../../../base/files.ts";
import { isObject, type JsonObject } from "../../../base/json.ts";

export interface OpencodeTool {
  description: unknown;
  args?: JsonObject;
  execute(args: unknown, context: unknown): unknown;
}

export function isOpencodeTool(value: unknown): value is OpencodeTool {
  return isObject(value) && "description" in value && "args" in value && typeof value.execute === "function";
}

export async function callOpencodeTool(tool: OpencodeTool, args: unknown, context: ToolContext): Promise<unknown> {
  const result = await tool.execute(args, {
    agent: context.agent,
    directory: context.cwd,
    get worktree(): string {
      return repositoryOf(context.cwd) ?? context.cwd;
    },
    abort: context.signal,
    metadata: ({ title }: { title?: string }): void => void (title && context.log(title)),
    ask: (): Promise<never> => Promise.reject(new Error("context.ask needs opencode's own permission prompt.")),
  });
  if (!isObject(result) || typeof result.output !== "string") return result;
  // The title and metadata are for opencode's screen. Its model does not see them either.
  const attachments = (result.attachments ?? []) as Attachment[];
  return attachments.length === 0
    ? result.output
    : { content: [{ type: "text", text: result.output }, ...attachments.map(blockOf)] };
}

interface Attachment {
  mime: string;
  url: string;
  filename?: string;
}

function blockOf({ mime: mimeType, url, filename = "attachment" }: Attachment): JsonObject {
  const data = /^data:[^,]*;base64,(.*)$/s.exec(url)?.[1];
  if (data === undefined) return { type: "resource_link", uri: url, name: filename, mimeType };
  if (mimeType.startsWith("image/")) return { type: "image", data, mimeType };
  return { type: "resource", resource: { uri: `attachment:${encodeURIComponent(filename)}`, blob: data, mimeType } };
}

function repositoryOf(folder: string): string | undefined {
  if (statOf(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}
