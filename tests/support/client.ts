import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioClientTransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpTransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { until } from "./wait.ts";

/** The official SDK's first generation; its second, in each era of the protocol. */
export const CLIENT_KINDS = ["v1", "legacy", "modern"];

/** A real MCP client, which knows of changes only by being notified. */
export class TestClient {
  notifications = 0;

  /** `launch` is a command to start, or the `url` and `requestInit` of an HTTP server. */
  static async connect(kind, launch, capabilities = {}) {
    const self = new TestClient();
    const info = { name: "test", version: "1" };
    const count = () => void self.notifications++;
    self.kind = kind;
    if (kind === "v1") {
      self.sdk = new ClientV1(info);
      self.sdk.setNotificationHandler(ToolListChangedNotificationSchema, count);
      self.transport = launch.url ? new HttpTransportV1(launch.url, launch) : new StdioClientTransportV1(launch);
    } else {
      self.sdk = new Client(info, {
        capabilities,
        ...kind === "modern" && { versionNegotiation: { mode: { pin: "2026-07-28" } } },
      });
      self.sdk.setNotificationHandler("notifications/tools/list_changed", count);
      self.transport = launch.url
        ? new StreamableHTTPClientTransport(launch.url, launch)
        : new StdioClientTransport(launch);
    }
    await self.sdk.connect(self.transport);
    if (kind === "modern") await self.sdk.listen({ toolsListChanged: true });
    return self;
  }

  /** The PID of `serve`. */
  get pid() {
    return this.transport.pid;
  }

  async list() {
    return (await this.sdk.listTools()).tools;
  }

  /** The listed ids, without the built-in tools. */
  async ids() {
    return (await this.list()).map(({ name }) => name).filter((name) => !name.startsWith("discovery_"));
  }

  call(name, args = {}, options = {}) {
    const params = { name, arguments: args };
    return this.kind === "v1" ? this.sdk.callTool(params, undefined, options) : this.sdk.callTool(params, options);
  }

  /** The text of a call that must succeed. */
  async text(name, args = {}) {
    const { content, isError } = await this.call(name, args);
    if (isError) throw new Error(`${name} failed: ${content[0].text}`);
    return content[0].text;
  }

  /** The text of a call that must give an error result. */
  async error(name, args = {}) {
    const { content, isError } = await this.call(name, args);
    if (!isError) throw new Error(`${name} did not fail: ${content[0].text}`);
    return content[0].text;
  }

  /** Does something, then waits for a notification after which the list is as expected. */
  async expectIds(expected, action) {
    let seen = this.notifications;
    await action();
    await until(`a notification brings the list to [${expected}]`, async () => {
      if (seen === this.notifications) return false;
      seen = this.notifications;
      const ids = await this.ids();
      if (String(ids) !== String(expected)) throw new Error(`The list is [${ids}]`);
      return true;
    });
  }

  close() {
    return this.sdk.close();
  }
}

/** An agent that can put a form to its user. `answer` gets the request's parameters. */
export async function connectAnswering(box, answer, kind = "legacy") {
  const client = await box.connect({ kind, capabilities: { elicitation: { form: {} } } });
  client.sdk.setRequestHandler("elicitation/create", ({ params }) => answer(params));
  return client;
}
