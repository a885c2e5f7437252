import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { MockServer } from "../support/sharing.ts";
import { isAlive, until } from "../support/wait.ts";

const FACTS = `return { pid: Deno.pid, parent: Deno.ppid, cwd: Deno.cwd(), env: Deno.env.toObject(), count: ++count };`;
const json = async (client, id) => JSON.parse(await client.text(id));

sandboxTest("sessions share one hub, and nothing else", async (sandbox, t) => {
  // Far past what a socket's path may be.
  const home = join(sandbox.userHome, "深い".repeat(30), "home");
  const [other, started] = ["other", "started"].map((name) => join(sandbox.root, name));
  const mock = new MockServer(sandbox, "mock");
  Deno.mkdirSync(other);
  sandbox.env.MCP_DISCOVERY_HOME = home;
  sandbox.save(join(home, "config.json"), JSON.stringify({ pass_env: ["WHO"], mcpServers: { mock: mock.entry() } }));
  sandbox.save(join(home, "tools/tool_facts.ts"), toolFile("facts", FACTS, "let count = 0;"));
  const hang = `Deno.writeTextFileSync(${
    JSON.stringify(started)
  }, "x", { append: true }); await new Promise(() => {});`;
  sandbox.save(join(home, "tools/tool_hang.ts"), toolFile("hang", hang));
  await sandbox.ok("check");
  const [ada, bob] = await Promise.all([
    sandbox.connect({ args: ["--agent", "codex"], env: { WHO: "ada", TZ: "Asia/Tokyo", OPENAI_API_KEY: "dummy" } }),
    sandbox.connect({
      kind: "modern",
      args: ["--allow=facts", "--allow", "hang", "--cwd", "../other"],
      env: { WHO: "bob" },
    }),
  ]);
  const { parent: hub } = await json(ada, "facts");

  await t.step("each has its own folder, variables, allowlist and module state", async () => {
    const [a, b] = [await json(ada, "facts"), await json(bob, "facts")];
    assert.deepEqual([a.parent, a.cwd, a.env.WHO, a.env.TZ, a.count], [hub, sandbox.project, "ada", "Asia/Tokyo", 2]);
    assert.deepEqual([b.parent, b.cwd, b.env.WHO, b.env.TZ, b.count], [hub, other, "bob", undefined, 1]);
    assert.ok(![ada.pid, bob.pid].includes(hub));
    assert.deepEqual(await bob.ids(), ["facts", "hang"]);
    if (Deno.build.os === "linux") {
      assert.doesNotMatch(Deno.readTextFileSync(`/proc/${hub}/environ`), /dummy|WHO|Tokyo/);
    }
  });

  await t.step("status lists the sessions and their servers", async () => {
    const { pid } = await json(ada, "mock_facts");
    const { sessions, servers: [{ memory_bytes, ...server }] } = await sandbox.json("status");
    const rows = sessions.map(({ agent, folder, pid }) => [agent, folder, pid]).sort();
    assert.deepEqual(rows, [[null, other, bob.pid], ["codex", sandbox.project, ada.pid]]);
    assert.deepEqual(server, { name: "mock", pid, pooled: false, project: null, users: [ada.pid] });
    assert.ok(memory_bytes > 1e6);
  });

  await t.step("when the hub is killed, calls fail as maybe run, and the sessions carry on", async () => {
    const left = [
      (await json(bob, "facts")).pid,
      (await json(ada, "mock_facts")).pid,
      Number(await ada.text("mock_browse")),
    ];
    const calls = [ada.error("hang"), bob.error("hang")];
    await until("both run", () => Deno.readTextFileSync(started) === "xx");
    Deno.kill(hub, "SIGKILL");
    for (const error of await Promise.all(calls)) assert.match(error, /may have run/);
    const [a, b] = await Promise.all([json(ada, "facts"), json(bob, "facts")]);
    assert.deepEqual([a.env.WHO, b.env.WHO, b.parent], ["ada", "bob", a.parent]);
    assert.ok(![hub, ada.pid, bob.pid].includes(a.parent));
    await until("its hosts and servers are gone", () => !left.some(isAlive));
    await bob.expectIds(["facts"], () => Deno.removeSync(join(home, "tools/tool_hang.ts")));
    await ada.expectIds(["facts"], () => sandbox.save(join(home, "config.json"), "{}"));
    assert.equal(Deno.readTextFileSync(started), "xx");
  });

  await t.step("a session runs by itself when told to, by flag or by setting", async () => {
    const flagged = await sandbox.connect({ args: ["--standalone"] });
    assert.equal((await json(flagged, "facts")).parent, flagged.pid);
    sandbox.save(join(home, "config.json"), '{ "hub": false }');
    const set = await sandbox.connect();
    assert.equal((await json(set, "facts")).parent, set.pid);
  });

  await t.step("a session whose hub cannot be replaced carries on by itself", async () => {
    await bob.close();
    const { parent } = await json(ada, "facts");
    Deno.kill(parent, "SIGKILL");
    await until("it runs its own tools", async () => (await json(ada, "facts")).parent === ada.pid);
  });

  await t.step("stop leaves a hub to its sessions, and it ends with the last", async () => {
    sandbox.save(join(home, "config.json"), "{}");
    const last = await sandbox.connect();
    const { parent } = await json(last, "facts");
    await sandbox.ok("stop");
    assert.equal((await json(last, "facts")).parent, parent);
    await last.close();
    await until("it has ended", () => !isAlive(parent));
  });
});
