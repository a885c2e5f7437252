// The failures that callers of a transport tell apart.
import { formatBytes, LIMITS } from "../../base/limits.ts";
import { INTERNAL_ERROR } from "../../tools/outcome.ts";
import { ServerFailure } from "../failure.ts";
import { NEEDS_SIGN_IN } from "./oauth/faults.ts";

export const TRY_AGAIN =
  "The next call tries it again, and so does `mcp-discovery check`. `mcp-discovery logs` may say more.";

/** The server has forgotten this session, so the request did not run. It can be sent again on a new transport. */
export class SessionExpired extends Error {}

/** Costs one request, and leaves the session and its other requests alone. */
export class RequestFailure extends ServerFailure {}

/** The server did not accept the key or the sign-in, or wants one. */
export class AccessDenied extends ServerFailure {}

/** The SDK wraps a transport's failure while it asks a server for its era. */
export function failureIn(error: unknown): ServerFailure | undefined {
  return [error, Object(error).cause].find((cause) => cause instanceof ServerFailure);
}

/** The request did not run, and the fault's `fix` is the command that signs in. */
export function needsSignIn(error: unknown): error is ServerFailure {
  return error instanceof ServerFailure && error.fault.code === NEEDS_SIGN_IN;
}

interface ErrorAnswer {
  jsonrpc: "2.0";
  id: string | number;
  error: { code: number; message: string };
}

export function tooLongAnswer(id: string | number): ErrorAnswer {
  const message = `The server's answer is over the limit of ${formatBytes(LIMITS.messageBytes)}. Ask it for less.`;
  return { jsonrpc: "2.0", id, error: { code: INTERNAL_ERROR, message } };
}

export function lostAnswer(id: string | number): ErrorAnswer {
  const message = "The connection to the server broke before its answer came. " +
    "The call may have run, so check before you repeat it.";
  return { jsonrpc: "2.0", id, error: { code: INTERNAL_ERROR, message } };
}
