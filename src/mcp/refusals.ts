// Answers that need no SDK, as the relay gives them too.
import { formatBytes, LIMITS } from "../base/limits.ts";

const INVALID_REQUEST = -32600;

export function tooLongRequest(id: unknown): string {
  const message = `The message is over the limit of ${formatBytes(LIMITS.messageBytes)}. Pass a file's path instead.`;
  return JSON.stringify({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } });
}
