// A server with all of MCP that agents use, on the official SDK. Usage: whole_server.ts legacy|modern NAME [read-only].
import { CLIENT_CAPABILITIES_META_KEY, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const [era, name, mode] = Deno.args;
const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const FORM = { message: "Your name?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } };
const PAGE = { mode: "url", message: "Sign here", url: "https://example.com/sign" };

const prompts = [{ name: "greet", title: "Greet", arguments: [{ name: "who" }], _meta: { "x/kind": "friendly" } }];
const subscribed = new Set();
let hasGrown = false;

/** A tool that asks its client one thing, and returns the answer. The SDK sends an older client a request. */
const asking = (request) => (_args, { mcpReq }) =>
  mcpReq.inputResponses?.it ? text(mcpReq.inputResponses.it) : inputRequired({ inputRequests: { it: request } });

function create() {
  const mcp = new McpServer({ name, version: "1" }, {
    instructions: `Ask ${name} nicely.`,
    capabilities: {
      tools: { listChanged: true },
      prompts: { listChanged: true },
      resources: { listChanged: true, subscribe: true },
      completions: {},
    },
  });
  const { server } = mcp;
  const tools = {
    facts: (_args, { mcpReq }) =>
      text({
        pid: Deno.pid,
        meta: mcpReq._meta?.["x/note"],
        capabilities: mcpReq.envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities(),
        subscribed: [...subscribed],
      }),
    form: asking({ method: "elicitation/create", params: FORM }),
    page: asking({ method: "elicitation/create", params: PAGE }),
    roots: asking({ method: "roots/list" }),
    async late_form({ after }, context) {
      while (!await Deno.stat(after).catch(() => false)) await new Promise((resolve) => setTimeout(resolve, 20));
      return tools.form({}, context);
    },
    link: () => ({ content: [{ type: "resource_link", name: "made", uri: "made://1" }] }),
    touch: async ({ uri }) => (await server.sendResourceUpdated({ uri }), text("touched")),
    async grow() {
      prompts.push({ name: "later" });
      await server.sendPromptListChanged();
      return text("grown");
    },
    grow_quietly: () => text(hasGrown = true),
    for_app: () => text("for the app"),
  };
  const extras = {
    facts: { icons: [{ src: "https://example.com/icon.png" }], _meta: { "x/needs": true } },
    for_app: { _meta: { ui: { visibility: ["app"] } } },
  };
  const annotations = { readOnlyHint: mode === "read-only", openWorldHint: false };
  const listed = (name) => ({ name, inputSchema: { type: "object" }, annotations, ...extras[name] });
  // An empty cursor is a cursor.
  server.setRequestHandler(
    "tools/list",
    ({ params }) =>
      params?.cursor === ""
        ? { tools: [...Object.keys(tools).slice(2), ...hasGrown ? ["quiet"] : []].map(listed) }
        : { tools: Object.keys(tools).slice(0, 2).map(listed), nextCursor: "" },
  );
  server.setRequestHandler("tools/call", ({ params }, context) => tools[params.name](params.arguments, context));
  server.setRequestHandler("prompts/list", () => ({ prompts }));
  server.setRequestHandler("prompts/get", ({ params }) => ({
    messages: [{ role: "user", content: { type: "text", text: `${name} greets ${params.arguments.who}` } }],
  }));
  server.setRequestHandler("resources/list", () => ({
    resources: [{ name: "own", uri: `${name}://own` }, { name: "readme", uri: "docs://readme" }],
  }));
  server.setRequestHandler("resources/templates/list", () => ({
    resourceTemplates: [{ name: "row", uriTemplate: `${name}://rows/{id}` }],
  }));
  server.setRequestHandler(
    "resources/read",
    ({ params: { uri } }) => ({ contents: [{ uri, text: `${name} has ${uri}` }] }),
  );
  server.setRequestHandler("resources/subscribe", ({ params }) => (subscribed.add(params.uri), {}));
  server.setRequestHandler("resources/unsubscribe", ({ params }) => (subscribed.delete(params.uri), {}));
  server.setRequestHandler("completion/complete", ({ params: { ref, argument } }) => ({
    completion: { values: [`${ref.name ?? ref.uri} ${argument.value}…`] },
  }));
  return mcp;
}

if (era === "modern") serveStdio(create, { legacy: "reject" });
else await create().connect(new StdioServerTransport());
