// What the suite runs as its client: a user of the real program, who signs in whenever it says to, and calls a tool.
// Usage: auth_client.ts OUTCOME_FILE SERVER_URL
import { logIn } from "../support/login.ts";
import { Sandbox } from "../support/sandbox.ts";

const MOST_SIGN_INS = 3;
const [outcomeFile, url] = Deno.args;
const { client_id: clientId, client_secret: clientSecret } = JSON.parse(
  Deno.env.get("MCP_CONFORMANCE_CONTEXT") ?? "{}",
);
// The suite knows this address, and never fetches it in that scenario.
const clientMetadataUrl = Deno.env.get("MCP_CONFORMANCE_SCENARIO") === "auth/basic-cimd"
  ? "https://conformance-test.local/client-metadata.json"
  : undefined;

/** On failure, gives all that the user was told: one server of the suite stops answering after three requests. */
async function signInAndCall(sandbox) {
  let printed = "";
  for (let signIns = 1; signIns <= MOST_SIGN_INS; signIns++) {
    let { code, stderr } = await logIn(sandbox, "suite");
    if (code === 0) ({ code, stderr } = await sandbox.run("call", "suite_test-tool"));
    if (code === 0) return `Called after sign-in ${signIns}`;
    printed += stderr;
    if (!stderr.includes("mcp-discovery server login suite")) break;
  }
  return printed;
}

await using sandbox = new Sandbox();
sandbox.configure({ mcpServers: { suite: { url, oauth: { clientId, clientSecret, clientMetadataUrl } } } });
Deno.writeTextFileSync(outcomeFile, await signInAndCall(sandbox));
