// Asks an authorization server to renew or revoke tokens.
import {
  assertSecureTokenEndpoint,
  OAuthError,
  OAuthErrorCode,
  type OAuthTokens,
  refreshAuthorization,
  selectClientAuthMethod,
} from "@modelcontextprotocol/client";
import { messageOf } from "../../../base/problem.ts";
import type { Fetch } from "../http/network.ts";
import { vendorFetch } from "./vendor_fetch.ts";
import type { Grant, Registration } from "./token_file.ts";

/** Clocks differ, and a request takes time to arrive. */
const MOST_EARLY_SECONDS = 60;

/** Answers that mean that asking again is of no use. Any other failure leaves the sign-in as it is. */
const FINAL_REFUSALS: string[] = [
  OAuthErrorCode.InvalidGrant,
  OAuthErrorCode.InvalidClient,
  OAuthErrorCode.UnauthorizedClient,
];

/** How Salesforce and others refuse a renewal that names its scope. */
const SCOPE_REFUSALS: string[] = [OAuthErrorCode.InvalidScope, OAuthErrorCode.InvalidRequest];

/** An answer leaves out the scope when it is the one that was `asked` for. */
export function toGrant({ authServer, client, resource }: Registration, tokens: OAuthTokens, asked?: string): Grant {
  const { access_token: accessToken, refresh_token: refreshToken, expires_in: seconds, scope = asked } = tokens;
  const renewAt = seconds && seconds > 0
    ? Date.now() + 1000 * (seconds - Math.min(MOST_EARLY_SECONDS, seconds / 10))
    : undefined;
  return { authServer, client, resource, accessToken, refreshToken, renewAt, scope };
}

/** Undefined if the sign-in has ended. */
export async function renewGrant(grant: Grant, fetch: Fetch): Promise<Grant | undefined> {
  const { authServer: metadata, client: clientInformation, refreshToken, resource, scope } = grant;
  if (!refreshToken) return undefined;
  try {
    const request = { metadata, clientInformation, refreshToken, resource, fetchFn: vendorFetch(fetch) };
    // The scope is optional, but without it Entra refuses, or gives a token for something else.
    const tokens = await refreshAuthorization(metadata.issuer, { ...request, scope }).catch((error) => {
      if (!scope || !(error instanceof OAuthError) || !SCOPE_REFUSALS.includes(error.code)) throw error;
      return refreshAuthorization(metadata.issuer, request);
    });
    return { ...toGrant(grant, tokens, scope), user: grant.user };
  } catch (error) {
    if (error instanceof OAuthError && FINAL_REFUSALS.includes(error.code)) return undefined;
    throw error;
  }
}

/** By RFC 7009, which the SDK leaves out. Resolves to why the tokens may still be valid, if they may. */
export async function revokeGrant(grant: Grant, fetch: Fetch): Promise<string | undefined> {
  const { authServer, client, client: { client_id, client_secret = "" }, refreshToken, accessToken } = grant;
  if (!("revocation_endpoint" in authServer) || !authServer.revocation_endpoint) {
    return `${authServer.issuer} has no way to revoke them.`;
  }
  const method = selectClientAuthMethod(client, authServer.token_endpoint_auth_methods_supported ?? []);
  const isBasic = method === "client_secret_basic";
  const body = new URLSearchParams({
    token: refreshToken ?? accessToken,
    ...!isBasic && { client_id },
    ...method === "client_secret_post" && { client_secret },
  });
  try {
    const headers = isBasic ? { authorization: `Basic ${btoa(`${client_id}:${client_secret}`)}` } : undefined;
    const url = assertSecureTokenEndpoint(String(authServer.revocation_endpoint));
    const response = await vendorFetch(fetch)(url, { method: "POST", headers, body });
    return response.ok ? undefined : `${url.host} answered with HTTP status ${response.status}.`;
  } catch (error) {
    return messageOf(error);
  }
}
