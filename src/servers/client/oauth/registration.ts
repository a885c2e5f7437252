// Gets the client id under which a sign-in is asked for.
import {
  type OAuthClientInformationMixed,
  registerClient,
  RegistrationRejectedError,
  validateClientMetadataUrl,
} from "@modelcontextprotocol/client";
import { UserError } from "../../../base/problem.ts";
import { shorten } from "../../../base/text.ts";
import type { Fetch } from "../http/network.ts";
import { type Discovered, NO_SIGN_IN } from "./discovery.ts";
import { addSetting } from "./faults.ts";
import type { OAuthSettings } from "./settings.ts";

const GET_A_CLIENT_ID = `Ask the vendor for a client id, and ${addSetting({ clientId: "..." })}`;
const HOST_A_DOCUMENT = `Or host a client ID metadata document, and ${
  addSetting({ clientMetadataUrl: "https://..." })
}`;
const MEANWHILE = "Until then, keep the server in an agent that the vendor lists.";

/**
 * In the order that the specification prefers. A client is registered anew for each sign-in: the port in its redirect
 * may be taken by now, and a vendor that has forgotten a client says so only on a page in the browser.
 */
export async function obtainClient(
  settings: OAuthSettings<string>,
  { authServer: metadata, isAssumed }: Discovered,
  { redirectUri, scope, fetch }: { redirectUri: string; scope: string | undefined; fetch: Fetch },
): Promise<{ client: OAuthClientInformationMixed; redirectUri: string }> {
  const { clientId, clientSecret, clientMetadataUrl } = settings;
  if (clientId) {
    return { client: { client_id: clientId, ...clientSecret && { client_secret: clientSecret } }, redirectUri };
  }
  const takesDocuments = metadata.client_id_metadata_document_supported;
  if (clientMetadataUrl && takesDocuments) {
    validateClientMetadataUrl(clientMetadataUrl);
    return { client: { client_id: clientMetadataUrl }, redirectUri };
  }
  const hints = [GET_A_CLIENT_ID, ...takesDocuments ? [HOST_A_DOCUMENT] : [], MEANWHILE].join("\n  ");
  const refusal = (detail: string): UserError =>
    new UserError(`${metadata.issuer} admits only clients that it has listed${detail}.\n  ${hints}`);
  if (!metadata.registration_endpoint) throw refusal("");

  const methods = metadata.token_endpoint_auth_methods_supported;
  const clientMetadata = {
    client_name: "mcp-discovery",
    application_type: "native",

    grant_types: ["authorization_code", "refresh_token"].filter((type) =>
      type === "authorization_code" || (metadata.grant_types_supported?.includes(type) ?? true)
    ),
    response_types: ["code"],
    token_endpoint_auth_method: ["none", "client_secret_basic", "client_secret_post"]
      .find((method) => methods?.includes(method) ?? true),
  };
  const register = async (redirectUri: string): ReturnType<typeof obtainClient> => {
    const request = {
      metadata,
      clientMetadata: { ...clientMetadata, redirect_uris: [redirectUri] },
      scope,
      fetchFn: fetch,
    };
    return { client: await registerClient(metadata.issuer, request), redirectUri };
  };
  try {
    return await register(redirectUri).catch((error) => {
      // The standard prefers the number, but some vendors take plain HTTP only for the name.
      const byName = redirectUri.replace("//127.0.0.1:", "//localhost:");
      const mayHelp = error instanceof RegistrationRejectedError && error.status === 400 && !settings.redirectUri;
      return mayHelp && byName !== redirectUri ? register(byName) : Promise.reject(error);
    });
  } catch (error) {
    if (isAssumed && !(error instanceof UserError)) throw new UserError(NO_SIGN_IN);
    if (!(error instanceof RegistrationRejectedError)) throw error;
    const answer = `HTTP ${error.status}: ${shorten(error.body.replace(/\s+/g, " ").trim(), 200)}`;
    throw refusal(`. It refused to register mcp-discovery (${answer})`);
  }
}
