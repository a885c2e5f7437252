// The protocol's own reference servers, with ours as their client.
import assert from "node:assert/strict";
import { join } from "node:path";
import { TestClient } from "../support/client.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";
import { realServer } from "./support/real_servers.ts";

const DOCUMENT = "demo://resource/static/document/architecture.md";
const ABLE = { elicitation: { form: {}, url: {} }, roots: {} };

sandboxTest("the filesystem server has the right folders", async (sandbox, t) => {
  const poem = sandbox.save(join(sandbox.project, "poem.txt"), "roses are red\n");
  const note = sandbox.save(join(sandbox.userHome, "notes", "note.txt"), "buy milk\n");
  const { command, args: [script] } = realServer("server-filesystem");
  const mcpServers = {
    files: realServer("server-filesystem"),
    tilde: realServer("server-filesystem", "~/notes"),
    shell: { command: "sh", args: ["-c", `exec "${command}" "${script}" "$HOME/notes"`] },
  };
  sandbox.configure({ mcpServers });
  await sandbox.ok("check");

  await t.step("with no arguments, its session's, though it takes them up only after it has started", async () => {
    for (let starts = 0; starts < 3; starts++) {
      const client = await sandbox.connect();
      assert.equal(await client.text("files_read_text_file", { path: poem }), "roses are red\n");
      await client.close();
    }
  });

  for (const name of ["tilde", "shell"]) {
    await t.step(`with a folder that is named by way of a ${name}, that one and no other`, async () => {
      const client = await sandbox.connect();
      await client.text(`${name}_list_allowed_directories`);
      assert.equal(await client.text(`${name}_read_text_file`, { path: note }), "buy milk\n");
      assert.match(await client.error(`${name}_read_text_file`, { path: poem }), /Access denied/);
    });
  }
});

sandboxTest("server-everything loses only sampling and tasks", async (sandbox, t) => {
  const everything = realServer("server-everything");
  sandbox.configure({ mcpServers: { everything } });
  await sandbox.ok("check");
  const launch = { ...everything, env: sandbox.env, stderr: "ignore" };
  const direct = await TestClient.connect("legacy", launch, { ...ABLE, sampling: {} });
  sandbox.defer(() => direct.close());
  const all = await until("it has listed all", async () => {
    const ids = await direct.ids();
    return ids.includes("trigger-sampling-request") && ids;
  });

  for (const kind of ["legacy", "modern"]) {
    await t.step(`for a ${kind} client`, async () => {
      const client = await sandbox.connect({ kind, capabilities: ABLE });
      const { sdk } = client;
      const updated = [];
      sdk.setRequestHandler("elicitation/create", ({ params }) => (
        { action: "accept", content: params.mode === "url" ? undefined : { name: "Ada" } }
      ));
      sdk.setRequestHandler("roots/list", () => ({ roots: [{ uri: "file:///somewhere" }] }));
      sdk.setNotificationHandler("notifications/resources/updated", ({ params }) => void updated.push(params.uri));
      const use = async (name, args) => JSON.stringify(await client.call(`everything_${name}`, args));

      const ids = await client.ids();
      const lost = all.filter((name) => !ids.includes(`everything_${name}`));
      assert.deepEqual(lost.sort(), ["simulate-research-query", "trigger-sampling-request"]);
      assert.match(await use("trigger-elicitation-request"), /Name: Ada/);
      assert.match(await use("trigger-url-elicitation", { url: "https://example.com/" }), /completed the URL/);
      assert.match(await use("get-roots-list"), kind === "legacy" ? /file:\/\/\/somewhere/ : /file:.*\/project/);

      const completed = async (ref, name, value) =>
        (await sdk.complete({ ref, argument: { name, value } })).completion.values;
      const prompt = { type: "ref/prompt", name: "everything_completable-prompt" };
      assert.deepEqual(await completed(prompt, "department", "E"), ["Engineering"]);
      const template = { type: "ref/resource", uri: "demo://resource/dynamic/text/{resourceId}" };
      assert.deepEqual(await completed(template, "resourceId", "7"), ["7"]);

      const made = { name: "made.gz", data: "data:text/plain,hello", outputType: "resourceLink" };
      const results = [
        await client.call("everything_get-resource-links", { count: 2 }),
        await client.call("everything_gzip-file-as-resource", made),
      ];
      const links = results.flatMap(({ content }) => content).filter(({ type }) => type === "resource_link");
      assert.equal(links.length, 3);
      for (const { uri } of links) assert.equal((await sdk.readResource({ uri })).contents[0].uri, uri);

      await (kind === "modern"
        ? sdk.listen({ resourceSubscriptions: [DOCUMENT] })
        : sdk.subscribeResource({ uri: DOCUMENT }));
      await use("toggle-subscriber-updates");
      await until("the change is heard of", () => updated.includes(DOCUMENT));
    });
  }
});
