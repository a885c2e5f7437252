import assert from "node:assert/strict";
import { sandboxTest } from "../support/sandbox.ts";
import { converse, haveAgents } from "./support/harness.ts";

const SERVICES = ["aws", "datadog", "github", "jira", "slack"];
const THINGS = ["alarm", "board", "bucket", "channel", "comment", "dashboard", "invoice", "label", "member", "release"];
const VERBS = ["archive", "copy", "count", "create", "delete", "export", "get", "list", "rename", "restore"];

sandboxTest(
  "Codex finds and calls one of 500 tools that is not listed, and the log explains a failure",
  async (box) => {
    haveAgents(box, ["codex"]);
    for (const service of SERVICES) {
      const tools = THINGS.flatMap((thing) =>
        VERBS.map((verb) => `
/** ${verb} a ${thing} in ${service}. @mcpTool */
export function ${service}_${verb}_${thing}(name: string) {
  if (name !== "launch") throw new Error("No ${thing} is called " + name);
  return "${verb} done in " + 6 * 7 + " ms";
}`)
      );
      box.save(`tool_${service}.ts`, tools.join(""));
    }
    box.configure({ version: 1, most_listed: 20 });
    await box.ok("setup", "--yes");
    assert.equal((await box.json("list-tools", "--short")).length, 500);

    await converse(box, "codex", async (model) => {
      assert.equal(model.offered.size, 20);
      assert.match(model.prompt, /Search here for more, about: [a-z, ]*slack/);
      const before = JSON.stringify(model.requests.at(-1).tools);

      const found = await model.call("discovery_search", { query: "restoring archived Slack channels" });
      const id = "slack_restore_channel";
      const { tools } = JSON.parse(found.slice(found.indexOf("{")));
      assert.deepEqual(tools.slice(0, 2).find((tool) => tool.id === id).input_schema.required, ["name"]);
      assert.ok(!model.offered.has(id));
      assert.match(await model.call("discovery_call", { id, arguments: { name: "launch" } }), /restore done in 42 ms/);
      assert.match(
        await model.call("discovery_call", { id, arguments: { name: "merger" } }),
        /No channel is called merger/,
      );
      assert.equal(JSON.stringify(model.requests.at(-1).tools), before);
    });

    const [heading, message] = (await box.ok("logs", "--calls", "--failed")).split("\n");
    assert.match(heading, / codex {2}slack_restore_channel .* error /);
    assert.ok(heading.endsWith(box.project), heading);
    assert.match(message, /No channel is called \[argument\]/);
  },
);
