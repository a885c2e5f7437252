import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { GetObjectCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { archiveOf, contentsOf, manifestFor } from "../support/packages.ts";
import { Sandbox, sandboxTest, toolFile } from "../support/sandbox.ts";
import { answerWithError, awsVariables, BUCKET, startMinio, startProxy } from "./s3_server.ts";
import { runOnTerminal } from "../support/terminal.ts";

const DEST = `s3://${BUCKET}/mcp/our packages`;
const keyOf = (name, version) => `mcp/our packages/${name}/${version}/${name}-${version}.mcp.tgz`;

sandboxTest("a registry on a real S3 server", async (author, t) => {
  const { port, client: s3 } = await startMinio(author);
  const env = awsVariables(port);
  await using colleague = new Sandbox();
  const stored = async (name, version) =>
    (await s3.send(new GetObjectCommand({ Bucket: BUCKET, Key: keyOf(name, version) }))).Body.transformToByteArray();
  const through = async (meddle) => awsVariables(await startProxy(author, port, meddle));
  async function makePackage(name, version, data = randomBytes(8)) {
    const files = { "tools/data": data };
    const archive = await archiveOf(files, { manifest: manifestFor(files, { name, version }) });
    return author.save(join(author.project, `${crypto.randomUUID()}.mcp.tgz`), archive);
  }

  await t.step("a tool goes from one home to a client connected in another, is upgraded, and leaves", async () => {
    const client = await colleague.connect();
    assert.deepEqual(await client.ids(), []);
    author.save("tool_shout.ts", toolFile("shout", "return shout('hi');", `import { shout } from "./lib/text.ts";`));
    async function release(version, ending) {
      author.save("lib/text.ts", `export const shout = (text: string) => text.toUpperCase() + "${ending}";`);
      await author.ok(
        "package",
        "pack",
        join(author.tools, "tool_shout.ts"),
        "--name",
        "file-utils",
        "--version",
        version,
      );
      await author.ok("package", "push", `file-utils-${version}.mcp.tgz`, DEST, { env });
    }
    const install = () => colleague.ok("package", "install", "file-utils", "--from", DEST, "--yes", { env });

    await release("1.9.0", "!");
    await client.expectIds(["shout"], install);
    assert.equal(await client.text("shout"), "HI!");

    await release("1.10.0", "!!!");
    assert.match(await install(), /^Upgrade file-utils from 1\.9\.0 to 1\.10\.0/);
    assert.equal(await client.text("shout"), "HI!!!");

    await client.expectIds([], () => colleague.ok("package", "uninstall", "file-utils"));
    assert.deepEqual(contentsOf(colleague.tools), {});
  });

  await t.step("of four pushes that arrive together, one is published", async () => {
    const files = await Promise.all([1, 2, 3, 4].map(() => makePackage("race", "1.0.0")));
    const together = Promise.withResolvers();
    let waiting = 0;
    const env = await through(async ({ incoming }) => {
      if (incoming.method !== "PUT" || !incoming.url.includes(".mcp.tgz")) return false;
      if (++waiting === files.length) together.resolve();
      return await together.promise, false;
    });
    const results = await Promise.all(files.map((file) => author.run("package", "push", file, DEST, { env })));
    const winners = files.filter((_, index) => results[index].code === 0);
    assert.equal(winners.length, 1);
    assert.equal(results.filter(({ stderr }) => /already published, with other content/.test(stderr)).length, 3);
    assert.deepEqual(await stored("race", "1.0.0"), Deno.readFileSync(winners[0]));
  });

  await t.step("the newest version is found on the second page of a listing", async () => {
    const put = (version) => s3.send(new PutObjectCommand({ Bucket: BUCKET, Key: keyOf("many", version), Body: "x" }));
    // A page holds 1,000 keys.
    for (let minor = 0; minor < 100; minor++) {
      await Promise.all(Array.from({ length: 10 }, (_, patch) => put(`0.${minor}.${patch}`)));
    }
    await author.ok("package", "push", await makePackage("many", "1.0.0"), DEST, { env });
    let pages = 0;
    const counting = await through(({ incoming }) => (pages += Number(incoming.url.includes("list-type=2")), false));
    assert.match(
      await colleague.ok("package", "install", "many", "--from", DEST, "--yes", { env: counting }),
      /many 1\.0\.0/,
    );
    assert.equal(pages, 2);
  });

  await t.step("passing errors are ridden out", async () => {
    const faults = {
      PUT: [
        (exchange) => answerWithError(exchange, 503, "SlowDown"),
        (exchange) => answerWithError(exchange, 409, "ConditionalRequestConflict"),
        // The object is written, and the answer is lost.
        async ({ forward, response }) => (await forward(), response.destroy()),
      ],
      LIST: [(exchange) => answerWithError(exchange, 500, "InternalError")],
      GET: [],
    };
    const env = await through((exchange) => {
      const { method, url } = exchange.incoming;
      const kind = url.includes("list-type=2") ? "LIST" : url.includes(".mcp.tgz") && method;
      return faults[kind]?.shift()?.(exchange) ?? false;
    });
    const file = await makePackage("flaky", "1.0.0", randomBytes(300_000));
    await author.ok("package", "push", file, DEST, { env });
    assert.deepEqual(await stored("flaky", "1.0.0"), Deno.readFileSync(file));

    faults.GET.push(async ({ forward, response }) => {
      const { status, headers, body } = await forward();
      response.writeHead(status, headers).write(body.subarray(0, 100_000), () => response.destroy());
    });
    await colleague.ok("package", "install", "flaky", "--from", DEST, "--yes", { env });
    assert.deepEqual(faults, { PUT: [], LIST: [], GET: [] });
  });

  await t.step("lasting errors say what to try", async () => {
    const file = await makePackage("kit", "1.0.0");
    const { AWS_ACCESS_KEY_ID: _, ...keyless } = env;
    const careless = await through(async ({ incoming, response }) => (await incoming.toArray(), response.end()));
    const down = await through((exchange) => answerWithError(exchange, 503, "SlowDown"));
    const cut = await through(({ response }) => response.destroy());
    const cases = [
      [["push", file, "s3://no-such-bucket"], env, /NoSuchBucket\)\n +Create the bucket/],
      [["push", file, DEST], { ...env, AWS_SECRET_ACCESS_KEY: "wrong" }, /SignatureDoesNotMatch\)\n +Check the keys/],
      [["push", file, DEST], keyless, /Set AWS_ACCESS_KEY_ID/],
      [["push", file, DEST], careless, /ignores If-None-Match/],
      [["push", file, DEST], { ...down, AWS_MAX_ATTEMPTS: "1" }, /kept failing/],
      [["push", file, DEST], { ...cut, AWS_MAX_ATTEMPTS: "1" }, /Check AWS_ENDPOINT_URL/],
      [
        ["install", "file-utils@3.0.0", "--from", DEST],
        env,
        /no version 3\.0\.0 of file-utils\. Its newest: 1\.10\.0, 1\.9\.0/,
      ],
      [["install", "file", "--from", DEST], env, /has no package "file"/],
    ];
    for (const [args, env, pattern] of cases) {
      const { code, stderr } = await author.run("package", ...args, { env });
      assert.match(stderr, pattern);
      assert.match(stderr, /^error: .*\n( +.*\n)?$/);
      assert.equal(code, 1);
    }
  });

  await t.step("each upload has the checksum that a bucket with Object Lock asks for", async () => {
    // Amazon's S3 refuses so, and MinIO checks a checksum that it is given.
    const env = await through((exchange) => {
      const { method, headers } = exchange.incoming;
      return method === "PUT" && !headers["content-md5"] && answerWithError(exchange, 400, "InvalidRequest");
    });
    const file = await makePackage("locked", "1.0.0", randomBytes(300_000));
    await author.ok("package", "push", file, DEST, { env });
    assert.deepEqual(await stored("locked", "1.0.0"), Deno.readFileSync(file));
  });

  await t.step("keys may come from a profile", async () => {
    const { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: secret, ...rest } = env;
    author.save(
      join(author.userHome, ".aws/credentials"),
      `[team]\naws_access_key_id=${id}\naws_secret_access_key=${secret}\n`,
    );
    await author.ok("package", "push", await makePackage("kit", "1.0.0"), DEST, {
      env: { ...rest, AWS_PROFILE: "team" },
    });
  });

  await t.step("a long transfer shows progress on a terminal", async () => {
    const file = await makePackage("large", "1.0.0", randomBytes(16 * 1024 * 1024));
    // A slow line: the upload stalls once the buffers are full, and the download comes in two parts.
    const env = await through(async ({ incoming, response, forward }) => {
      if (!incoming.url.includes(".mcp.tgz")) return false;
      if (incoming.method === "PUT") return await pause(500), false;
      const { status, headers, body } = await forward();
      response.writeHead(status, headers).write(body.subarray(0, body.length / 2));
      response.end(await pause(500, body.subarray(body.length / 2)));
    });
    const pushed = await runOnTerminal(author, ["package", "push", file, DEST], { env });
    assert.match(pushed.screen, /Uploading \d\d?% of 16(\.\d+)? MiB[^]*Published large/);
    const installed = await runOnTerminal(colleague, ["package", "install", "large", "--from", DEST, "--yes"], { env });
    assert.match(installed.screen, /Downloading \d\d?% of 16(\.\d+)? MiB[^]*Installed large/);
  });
});
