// How a call ended, for a tool file and a server alike.
import type { JsonObject } from "../base/json.ts";

export type Outcome =
  /** A JSON value; absent if the tool returned nothing. */
  | { kind: "value"; value?: unknown }
  /** An MCP result, to be passed on as it is. */
  | { kind: "content"; result: { content: JsonObject[]; structuredContent?: unknown; isError?: boolean } }
  | Failure;

export interface Failure {
  kind: "error";
  message: string;
  /** The tool did not run, as its own schema refused the arguments. The message lists why. */
  isInvalid?: boolean;
  protocolError?: JsonRpcError;
}

/** What an MCP server answered instead of a result, to be passed on as it is. */
export interface JsonRpcError {
  code: number;
  data?: unknown;
}

/** JSON-RPC's code for a request that failed through no fault of its sender. */
export const INTERNAL_ERROR = -32603;

export function failure(message: string): Outcome {
  return { kind: "error", message };
}
