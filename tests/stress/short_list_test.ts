import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";

const family = (name, count) =>
  Array.from({ length: count }, (_, index) => `
/** Read the ${name} record of kind k${index}, with its owner, its history and whatever is attached to it.
 * @param key Which record to read, as it is shown at the top of its page.
 * @param fields The fields that are wanted. All of them, unless given.
 * @mcpTool */
export function ${name}_${100 + index}(key?: string, fields?: string[]) { return "ran ${name} ${index}"; }`).join("");

sandboxTest("most_listed bounds the list, and every tool stays within reach", async (box, t) => {
  box.save("tool_aws.ts", family("aws", 200));
  box.save("tool_jira.ts", family("jira", 102));
  box.save(join(box.userHome, ".codex", "config.toml"), "");
  await box.ok("connect", "codex");
  await box.ok("call", "jira_190");
  const client = await box.connect({ args: ["--agent", "claude-code"] });
  const whole = await client.list();
  const cost = async () => (await box.json("doctor")).checks.find(({ check }) => check === "tokens");

  await t.step("doctor prices a long list, and a short one is under a tenth of it", async () => {
    assert.match((await cost()).detail, /^about \d\d,000\n.* 304 tools .*"most_listed": 20/);
    box.configure({ most_listed: 20, agents: { codex: { most_listed: 5 } } });
    await until("the agent is told", () => client.notifications > 0);
    const short = await client.list();
    assert.deepEqual([whole.length, short.length], [303, 20]);
    assert.ok(JSON.stringify(short).length < JSON.stringify(whole).length / 10);
    assert.match(short[0].description, /about: aws, jira\./);
    assert.deepEqual((await client.ids()).slice(0, 3), ["jira_190", "aws_100", "jira_100"]);
    assert.match(await box.ok("doctor"), /codex .* ok, 3 tools .* ok, about \d{3}$/m);
  });

  await t.step("use and new files leave the list as it is", async () => {
    const before = await client.list();
    box.save("tool_added.ts", toolFile("added"));
    assert.equal(await client.text("discovery_call", { id: "added" }), "added");
    const { tools } = JSON.parse(await client.text("discovery_search", { query: "aws kind k150" }));
    assert.equal(await client.text("discovery_call", { id: tools[0].id }), "ran aws 150");
    assert.deepEqual(await client.list(), before);
  });

  await t.step("a pin applies at once", async () => {
    assert.equal(await box.ok("pin", "aws_29?", "--agent", "claude-code").then((text) => text.split(", ").length), 10);
    assert.equal((await client.ids())[0], "aws_290");
    const partly = await box.run("unpin", "aws_290", "--agent", "claude-code");
    assert.deepEqual([partly.code, /Still pinned by "aws_29\?"/.test(partly.stderr)], [1, true]);
    await box.ok("unpin", "aws_*", "--agent", "claude-code");
    assert.equal((await client.ids())[0], "jira_190");
  });

  await t.step("a person can search and filter too", async () => {
    assert.match(await box.ok("search", "jira", "k7"), /^jira_107\(key\?, fields\?\)\n {2}Read the jira record/);
    assert.match(await box.ok("list-tools", "ad*", "jira_100", "--short"), /^added +The added tool\.\njira_100 .*…$/);
  });
});
