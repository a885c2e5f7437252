import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { until } from "../support/wait.ts";

const credentials = { accessKeyId: "dummy-key", secretAccessKey: "dummy-secret" };
export const BUCKET = "team-tools";

/** What a command needs to reach a server, and nothing else. */
export function awsVariables(port) {
  return {
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
    AWS_EC2_METADATA_DISABLED: "true",
  };
}

/** Starts MinIO with one empty bucket. It ends with the sandbox. */
export async function startMinio(sandbox) {
  const isIsolated = Deno.networkInterfaces().every(({ name }) => name === "lo");
  assert.ok(isIsolated && Deno.env.has("MINIO"), "Run these tests with `deno task test:packages`.");
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = listener.addr;
  listener.close();
  const server = new Deno.Command(Deno.env.get("MINIO"), {
    args: ["server", "--quiet", "--address", `127.0.0.1:${port}`, join(sandbox.root, "minio")],
    clearEnv: true,
    env: {
      HOME: sandbox.root,
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
      MINIO_BROWSER: "off",
      MINIO_UPDATE: "off",
    },
    stdout: "null",
  }).spawn();
  sandbox.defer(() => (server.kill("SIGKILL"), server.status));

  const endpoint = `http://127.0.0.1:${port}`;
  const client = new S3Client({
    endpoint,
    credentials,
    region: "us-east-1",
    forcePathStyle: true,
  });
  sandbox.defer(() => client.destroy());
  await until("MinIO makes a bucket", () => client.send(new CreateBucketCommand({ Bucket: BUCKET })));
  return { port, client };
}

/**
 * Stands between a command and the server. `meddle` may answer a request itself, and `forward` gets it the server's
 * answer. If it returns false, the request just passes.
 */
export async function startProxy(sandbox, serverPort, meddle) {
  const proxy = createServer(async (incoming, response) => {
    const forward = async () => {
      const { method, url: path, headers } = incoming;
      const [answer] = await once(
        incoming.pipe(request({ host: "127.0.0.1", port: serverPort, method, path, headers })),
        "response",
      );
      const body = await new Blob(await answer.toArray()).bytes();
      return { status: answer.statusCode, headers: answer.headers, body };
    };
    if (await meddle({ incoming, response, forward }) !== false) return;
    const { status, headers, body } = await forward();
    response.writeHead(status, headers).end(body);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  sandbox.defer(() => (proxy.close(), proxy.closeAllConnections()));
  return proxy.address().port;
}

export async function answerWithError({ incoming, response }, status, code) {
  await incoming.toArray();
  response.writeHead(status).end(`<Error><Code>${code}</Code><Message>Not now.</Message></Error>`);
}
