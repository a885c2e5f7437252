// The last parameter of a handler that was written for MCP's own SDK: `RequestHandlerExtra`, or later `ServerContext`.
import type { ToolContext } from "../../../../sdk/typescript/mcp_sdk.ts";

interface Notification {
  method: string;
  params: { progress: number; total?: number; message?: string; data?: unknown };
}

export function handlerContext({ signal, progress, log }: ToolContext): object {
  const write = (data: unknown): Promise<void> =>
    Promise.resolve(log(typeof data === "string" ? data : JSON.stringify(data)));
  const notify = ({ method, params }: Notification): Promise<void> =>
    method === "notifications/progress"
      ? Promise.resolve(progress(params.progress, params.total, params.message))
      : write(params?.data ?? method);
  const send = (): Promise<never> =>
    Promise.reject(new Error("A tool's function cannot send MCP requests. Take a ToolContext from mcp_sdk instead."));
  // Handlers report progress only when they see a token.
  const _meta = { progressToken: "call" };
  const mcpReq = { signal, _meta, notify, log: (_: string, data: unknown) => write(data), send };
  return {
    signal,
    _meta,
    sendNotification: notify,
    sendRequest: send,
    mcpReq: { ...mcpReq, elicitInput: send, requestSampling: send },
  };
}
