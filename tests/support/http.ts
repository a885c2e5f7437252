import { join } from "node:path";
import { TestClient } from "./client.ts";
import { until } from "./wait.ts";

/** Starts `serve --http` on a free port. */
export async function serveHttp(sandbox, args = [], options = {}) {
  const child = sandbox.spawn(["serve", "--http", "0", ...args], options);
  const server = { child, output: "" };
  for (const stream of [child.stdout, child.stderr]) {
    stream.pipeThrough(new TextDecoderStream()).pipeTo(
      new WritableStream({ write: (text) => void (server.output += text) }),
    );
  }
  server.url = new URL(await until("it listens", () => /^Listening on (\S+)\n/m.exec(server.output)?.[1]));
  server.token = Deno.readTextFileSync(join(sandbox.home, "http_token")).trim();
  return server;
}

/** A real client of one of `CLIENT_KINDS`, which is already listening for changes. */
export async function connectHttp(sandbox, { url, token }, kind = "legacy") {
  let isListening = kind === "modern";
  const watched = async (url, init) => {
    const response = await fetch(url, init);
    isListening ||= init.method === "GET" && response.ok;
    return response;
  };
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const client = await TestClient.connect(kind, { url, requestInit, fetch: watched });
  sandbox.defer(() => client.close());
  await until("the client is listening", () => isListening);
  return client;
}
