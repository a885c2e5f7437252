// One sign-in, from the server's challenge to the stored tokens: OAuth's authorization code flow, with PKCE.
import {
  assertSecureTokenEndpoint,
  computeScopeUnion,
  exchangeAuthorization,
  type OAuthClientInformationMixed,
  OAuthError,
  OAuthErrorCode,
  type OAuthTokens,
  selectClientAuthMethod,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from "@modelcontextprotocol/client";
import { attempt, randomHex } from "../../../base/files.ts";
import { LIMITS } from "../../../base/limits.ts";
import { UserError } from "../../../base/problem.ts";
import { shorten } from "../../../base/text.ts";
import { within } from "../../../base/waiting.ts";
import type { RemoteServer } from "../../config/definition.ts";
import type { Fetch } from "../http/network.ts";
import { causeOf, hasOwnAuthorization } from "./authorizer.ts";
import { listenForBrowser } from "./callback.ts";
import { provokeChallenge } from "./challenge.ts";
import { discover, type Discovered } from "./discovery.ts";
import { addSetting } from "./faults.ts";
import { toGrant } from "./grants.ts";
import { signInPage } from "./sign_in_page.ts";
import { findUser } from "./user.ts";
import { vendorFetch } from "./vendor_fetch.ts";
import { obtainClient } from "./registration.ts";
import type { Challenge, Grant, Registration, SignInRecord, TokenFile } from "./token_file.ts";

const PAGE_MS = 2000;
/** By the error that a vendor answers. */
const WAYS_PAST: Record<string, string> = {
  invalid_target: `To ask for a token without naming the server, ${addSetting({ resource: false })}`,
  invalid_scope: `To choose the scopes yourself, ${addSetting({ scopes: "..." })}`,
  consent_required: `To ask for no new consent, ${addSetting({ authorizationQuery: "prompt=" })}`,
};

export interface Login {
  /** For the user's browser. */
  address: string;
  /** Takes the address that a browser on another machine ended on. False if it is not this sign-in's. */
  paste(address: string): boolean;
  cancel(): void;
  /** Resolves once the tokens are stored. Rejects with a `UserError`. */
  done: Promise<Granted>;
}

export interface Granted {
  issuer: string;
  scopes: string[];
  /** Null unless the vendor tells. */
  user: string | null;
  /** When the user must sign in again because no refresh token came, in ISO 8601. Null if that is not known to be so. */
  ends: string | null;
}

interface Request extends Registration {
  redirectUri: string;
  scope: string | undefined;
  codeVerifier: string;
}

/** Opens no browser. An earlier sign-in stands until this one has succeeded. */
export async function beginLogin(
  file: TokenFile,
  name: string,
  server: RemoteServer<string>,
  fetch: Fetch,
): Promise<Login> {
  const fail = (error: unknown): never => {
    throw new UserError(`Cannot sign in to "${name}": ${describe(error)}`);
  };

  const state = randomHex(32);
  const returned = Promise.withResolvers<URLSearchParams>();
  const receive = (query: URLSearchParams): boolean => {
    if (query.get("state") === state) returned.resolve(query);
    return query.get("state") === state;
  };

  const callback = await Promise.try(() =>
    listenForBrowser(server.oauth ?? {}, async (query) => {
      if (!receive(query)) return { ok: false, text: "This is not the sign-in that mcp-discovery is waiting for." };
      return await outcome.then(
        () => ({ ok: true, text: `You are signed in to "${name}", and can close this page.` }),
        ({ message }: Error) => ({ ok: false, text: message }),
      );
    })
  ).catch(fail);
  const { address, request } = await prepare(server, file.read(), callback.redirectUri, state, fetch)
    .catch((error) => callback.close().then(() => fail(error)));

  const outcome: Login["done"] = within(LIMITS.signInSeconds * 1000, returned.promise).then(async (query) => {
    if (!query) throw new UserError(`the browser did not come back within ${LIMITS.signInSeconds / 60} minutes.`);
    const grant = await redeem(query, request, vendorFetch(fetch));
    await file.replace(grant);
    const { authServer: { issuer }, scope = "", user = null, refreshToken, renewAt } = grant;
    const ends = !refreshToken && renewAt ? new Date(renewAt).toISOString() : null;
    return { issuer, scopes: scope.split(" ").filter(Boolean), user, ends };
  }).catch(fail);
  return {
    address,
    paste: (text) => receive(URL.parse(text.trim())?.searchParams ?? new URLSearchParams()),
    cancel: () => returned.reject(new UserError("it was cancelled.")),
    // The caller may exit at once, so the browser gets its page first.
    done: outcome.finally(() => within(PAGE_MS, callback.close())),
  };
}

async function prepare(
  server: RemoteServer<string>,
  stored: SignInRecord,
  callbackUri: string,
  state: string,
  network: Fetch,
): Promise<{ address: string; request: Request }> {
  const { oauth = {} } = server;
  if (hasOwnAuthorization(server)) {
    throw new UserError("its entry has an Authorization header, or a password in its URL.\n  Remove that to sign in.");
  }
  const fetch = vendorFetch(network);
  const challenge = await provokeChallenge(server, network) ?? stored.challenge;
  const discovered = await discover(server, challenge, fetch);
  const { authServer: metadata, resource } = discovered;
  // The address goes to whatever opens addresses on this machine, which would also run a file: or a custom scheme.
  const page = attempt(() => assertSecureTokenEndpoint(metadata.authorization_endpoint));
  if (!/^https?:$/.test(page?.protocol ?? "")) throw new UserError("its sign-in page is not at an https address.");
  assertSecureTokenEndpoint(metadata.token_endpoint);

  const { grant } = stored;
  const hasMoved = grant !== undefined && grant.authServer.issuer !== metadata.issuer;
  if (hasMoved && oauth.clientId === grant.client.client_id) {
    throw new UserError(
      `its client id is for ${grant.authServer.issuer}, but it now sends users to ${metadata.issuer}.\n` +
        "  If that is right, run `mcp-discovery server logout` with its name first.",
    );
  }
  const scope = chooseScope(oauth.scopes, challenge ?? {}, discovered, hasMoved ? {} : stored);
  const { client, redirectUri } = await obtainClient(oauth, discovered, { redirectUri: callbackUri, scope, fetch });
  const options = { metadata, clientInformation: client, redirectUrl: redirectUri, scope, state, resource };
  const { authorizationUrl, codeVerifier } = await startAuthorization(metadata.issuer, options);
  const request = { authServer: metadata, client, resource, redirectUri, scope, codeVerifier };
  return { address: signInPage(authorizationUrl, oauth), request };
}

/** What was granted before is asked for again, so that gaining one scope does not cost another. */
function chooseScope(
  pinned: string | undefined,
  challenge: Challenge,
  { authServer, scopes }: Discovered,
  stored: SignInRecord,
): string | undefined {
  const scope = pinned || computeScopeUnion(challenge.scope ?? scopes, stored.grant?.scope, stored.challenge?.scope);
  // Without this, an OpenID provider gives no refresh token.
  const canStaySignedIn = scope && authServer.scopes_supported?.includes("offline_access");
  return canStaySignedIn ? computeScopeUnion(scope, "offline_access") : scope;
}

async function redeem(query: URLSearchParams, request: Request, fetchFn: Fetch): Promise<Grant> {
  const { authServer: metadata, redirectUri, codeVerifier, resource, scope } = request;
  const [iss, authorizationCode] = [query.get("iss") ?? undefined, query.get("code")];
  if (!authorizationCode) {
    // An error from another issuer is not to be believed either.
    const issParameterSupported = metadata.authorization_response_iss_parameter_supported === true;
    validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata.issuer, issParameterSupported });
    throw new OAuthError(query.get("error") ?? "no code", query.get("error_description") ?? "");
  }
  const options = { metadata, authorizationCode, iss, codeVerifier, redirectUri, resource, fetchFn };
  let { client } = request;
  const exchange = (): Promise<OAuthTokens> =>
    exchangeAuthorization(metadata.issuer, { ...options, clientInformation: client });
  const tokens = await exchange().catch((error) => {
    const refusals: string[] = [OAuthErrorCode.InvalidClient, OAuthErrorCode.InvalidRequest];
    if (!client.client_secret || !(error instanceof OAuthError) || !refusals.includes(error.code)) throw error;
    client = withOtherMethod(client, metadata.token_endpoint_auth_methods_supported);
    return exchange().catch(() => Promise.reject(error));
  });
  return { ...toGrant({ ...request, client }, tokens, scope), user: await findUser(tokens, metadata, fetchFn) };
}

/** A secret goes in a header or in the body. Many vendors say that they take both, and read only one. */
function withOtherMethod(client: OAuthClientInformationMixed, methods: string[] = []): OAuthClientInformationMixed {
  const wasInBody = selectClientAuthMethod(client, methods) === "client_secret_post";
  return {
    redirect_uris: [],
    ...client,
    token_endpoint_auth_method: wasInBody ? "client_secret_basic" : "client_secret_post",
  };
}

function describe(error: unknown): string {
  if (error instanceof UserError) return error.message;
  if (!(error instanceof OAuthError)) return causeOf(error);
  const words = error.message && error.message !== error.code ? `: ${error.message.replace(/\s+/g, " ")}` : ".";
  const wayPast = Object.hasOwn(WAYS_PAST, error.code) ? `\n  ${WAYS_PAST[error.code]}` : "";
  return shorten(`the answer was ${error.code}${words}`, 300) + wayPast;
}
