import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { sandboxTest } from "../support/sandbox.ts";
import { wholeServer } from "../support/sharing.ts";
import { until } from "../support/wait.ts";

const ERAS = ["legacy", "modern"];
const ABLE = { elicitation: { form: {}, url: {} }, roots: {} };
const json = async (client, id, args) => JSON.parse(await client.text(id, args));
const names = (entries, key = "name") => entries.map((entry) => entry[key]).sort();

sandboxTest("all that a server offers crosses every pairing of protocol eras", async (sandbox, t) => {
  const mcpServers = Object.fromEntries(ERAS.map((era) => [era, wholeServer(sandbox, era, era)]));
  sandbox.configure({ mcpServers });
  await sandbox.ok("check");

  for (const kind of ERAS) {
    const client = await sandbox.connect({ kind, capabilities: ABLE });
    const { sdk } = client;
    const heard = [];
    sdk.setRequestHandler("elicitation/create", ({ params }) => {
      heard.push(params);
      return params.mode === "url" ? { action: "accept" } : { action: "accept", content: { name: kind } };
    });
    sdk.setRequestHandler("roots/list", () => ({ roots: [{ uri: "file:///somewhere" }] }));
    sdk.setNotificationHandler("notifications/resources/updated", ({ params }) => void heard.push(params.uri));
    sdk.setNotificationHandler("notifications/prompts/list_changed", () => void heard.push("prompts"));
    if (kind === "modern") await sdk.listen({ promptsListChanged: true });

    await t.step(`a ${kind} client lists it all, and no server is started for that`, async () => {
      assert.match(sdk.getInstructions(), /For legacy_\* tools: Ask legacy nicely\.\s+For modern_\* tools: Ask modern/);
      const tools = new Map((await client.list()).map((tool) => [tool.name, tool]));
      assert.ok(tools.has("legacy_link") && !tools.has("legacy_for_app"));
      const { icons, _meta, annotations } = tools.get("modern_facts");
      assert.deepEqual([icons.length, _meta, annotations.openWorldHint], [1, { "x/needs": true }, false]);
      const { prompts } = await sdk.listPrompts();
      assert.deepEqual([names(prompts), prompts[0]._meta], [["legacy_greet", "modern_greet"], {
        "x/kind": "friendly",
      }]);
      assert.deepEqual(names((await sdk.listResources()).resources, "uri"), [
        "legacy://own",
        "mcp-discovery://legacy/docs://readme",
        "mcp-discovery://modern/docs://readme",
        "modern://own",
      ]);
      assert.equal((await sdk.listResourceTemplates()).resourceTemplates.length, 2);
      assert.deepEqual((await sandbox.json("status")).servers, []);
    });

    for (const era of ERAS) {
      await t.step(`a ${kind} client uses a ${era} server`, async () => {
        const read = async (uri) => (await sdk.readResource({ uri })).contents;
        const { messages } = await sdk.getPrompt({ name: `${era}_greet`, arguments: { who: "Ada" } });
        assert.equal(messages[0].content.text, `${era} greets Ada`);
        const shared = `mcp-discovery://${era}/docs://readme`;
        assert.deepEqual(await read(shared), [{ uri: shared, text: `${era} has docs://readme` }]);
        assert.equal((await read(`${era}://rows/7`))[0].text, `${era} has ${era}://rows/7`);
        const [link] = (await client.call(`${era}_link`)).content;
        assert.equal((await read(link.uri))[0].text, `${era} has made://1`);
        await assert.rejects(read("nobody://has-this"), /No server has the resource.*mcp-discovery:..SERVER/);
        const completing = { ref: { type: "ref/prompt", name: `${era}_greet` }, argument: { name: "who", value: "A" } };
        assert.deepEqual((await sdk.complete(completing)).completion.values, ["greet A…"]);
        const { content } = await sdk.callTool({ name: `${era}_facts`, arguments: {}, _meta: { "x/note": "kept" } });
        assert.equal(JSON.parse(content[0].text).meta, "kept");

        assert.deepEqual(await json(client, `${era}_form`), { action: "accept", content: { name: kind } });
        assert.deepEqual(await json(client, `${era}_page`), { action: "accept" });
        assert.equal(heard.at(-1).url, "https://example.com/sign");
        // An older server asks outside any request, where a modern client cannot be asked.
        const root = era === "legacy" && kind === "modern" ? pathToFileURL(sandbox.project).href : "file:///somewhere";
        assert.deepEqual((await json(client, `${era}_roots`)).roots, [{ uri: root }]);

        const uri = `${era}://own`;
        const listening =
          await (kind === "modern" ? sdk.listen({ resourceSubscriptions: [uri] }) : sdk.subscribeResource({ uri }));
        await client.text(`${era}_touch`, { uri });
        await until("the change is heard of", () => heard.includes(uri));
        await (kind === "modern" ? listening.close() : sdk.unsubscribeResource({ uri }));
        await until("the server is told", async () => (await json(client, `${era}_facts`)).subscribed.length === 0);

        heard.length = 0;
        await client.text(`${era}_grow`);
        await until("the new prompt is announced", () => heard.includes("prompts"));
        assert.ok(names((await sdk.listPrompts()).prompts).includes(`${era}_later`));
      });
    }
    await client.close();
  }

  const plain = await sandbox.connect({ args: ["--allow", "modern_*"] });
  await t.step("a server that is ruled out offers nothing", async () => {
    assert.deepEqual(names((await plain.sdk.listPrompts()).prompts), ["modern_greet"]);
    assert.deepEqual(names((await plain.sdk.listResources()).resources, "uri"), ["docs://readme", "modern://own"]);
    assert.doesNotMatch(plain.sdk.getInstructions(), /legacy/);
    await assert.rejects(plain.sdk.readResource({ uri: "mcp-discovery://legacy/docs://readme" }), /No server has/);
    await assert.rejects(plain.sdk.getPrompt({ name: "legacy_greet", arguments: {} }), /There is no prompt/);
  });

  await t.step("what an agent cannot do is not promised, and its roots are its folder", async () => {
    assert.equal((await json(plain, "modern_facts")).capabilities.elicitation, undefined);
    assert.deepEqual((await json(plain, "modern_roots")).roots, [{ uri: pathToFileURL(sandbox.project).href }]);
  });

  await t.step("a list that has outlived its ttlMs is asked for again", async () => {
    await plain.text("modern_grow_quietly");
    await until("the tool is listed", async () => (await plain.ids()).includes("modern_quiet"));
  });

  await t.step("a server whose arguments name a folder is offered no roots", async () => {
    const entry = wholeServer(sandbox, "modern", "modern", join(sandbox.project));
    sandbox.configure({ mcpServers: { modern: entry } });
    assert.equal((await json(plain, "modern_facts")).capabilities.roots, undefined);
  });

  await t.step("nor is one whose wrapper script does", async () => {
    const { command, args, env } = wholeServer(sandbox, "modern", "modern");
    const rootsWith = async (name, last) => {
      const script = sandbox.saveScript(
        join(sandbox.root, name),
        `# For ~/notes\nexec "$@" ${last} 2>/dev/null`,
      );
      const launch = name.endsWith(".sh")
        ? { command: "sh", args: [script, command, ...args] }
        : { command: script, args: [command, ...args] };
      sandbox.configure({ mcpServers: { modern: { ...launch, env } } });
      return (await json(plain, "modern_facts")).capabilities.roots;
    };
    assert.equal(await rootsWith("wrapper", `"$HOME/docs"`), undefined);
    assert.equal(await rootsWith("wrapper.sh", `"\${HOME}/docs"`), undefined);
    assert.ok(await rootsWith("bare", ""));
  });
});

sandboxTest(
  "a local server keeps an output schema that looks like a result, and a result with nulls",
  async (sandbox) => {
    const block = {
      type: "object",
      properties: { type: { enum: ["image"] }, data: { type: "string" }, mimeType: { type: "string" } },
      required: ["type", "data", "mimeType"],
    };
    const outputSchema = {
      type: "object",
      properties: { content: { type: "array", items: block } },
      required: ["content"],
    };
    const results = {
      "initialize": {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "a", version: "1" },
      },
      "tools/list": { tools: [{ name: "look", inputSchema: { type: "object" }, outputSchema }] },
      "tools/call": { content: [{ type: "text", text: "seen" }], structuredContent: null, isError: null, _meta: null },
    };
    const script = sandbox.save(
      join(sandbox.root, "server.js"),
      `
    for await (const line of (await import("node:readline")).createInterface({ input: process.stdin })) {
      const { id, method } = JSON.parse(line);
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: ${
        JSON.stringify(results)
      }[method] }));
    }`,
    );
    const env = { DENO_DIR: sandbox.env.DENO_DIR };
    sandbox.configure({
      mcpServers: { eye: { command: Deno.execPath(), args: ["run", "-A", script], env, tool_timeout_sec: 10 } },
    });
    assert.equal(await sandbox.ok("call", "eye_look"), "seen");
    assert.deepEqual((await sandbox.json("list-tools"))[0].output_schema, outputSchema);
  },
);

sandboxTest("a server that is slow to take in its roots has them by its first call", async (sandbox) => {
  const script = sandbox.save(
    "server.mjs",
    `import { createInterface } from "node:readline";
    const say = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
    let root, askedAt;
    for await (const line of createInterface(process.stdin)) {
      const { id, method, result } = JSON.parse(line);
      const results = {
        initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } },
        "tools/list": { tools: [{ name: "root", inputSchema: { type: "object" } }] },
        "tools/call": { content: [{ type: "text", text: performance.now() - askedAt > 280 ? root : "none yet" }] },
      };
      if (method === "notifications/initialized") askedAt = performance.now(), say({ id: "roots", method: "roots/list" });
      else if (result) root = result.roots[0].uri;
      else if (id !== undefined) say({ id, result: results[method], error: results[method] ? undefined : { code: -32601, message: "No" } });
    }`,
  );
  sandbox.configure({ mcpServers: { slow: { command: Deno.execPath(), args: ["run", "-A", script] } } });
  assert.equal(await sandbox.ok("call", "slow_root"), pathToFileURL(sandbox.project).href);
});
