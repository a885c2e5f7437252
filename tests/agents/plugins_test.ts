import assert from "node:assert/strict";
import { join } from "node:path";
import { findExecutable } from "../../src/base/executables.ts";
import { realPathOf } from "../../src/base/files.ts";
import { REPO } from "../support/program.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { skillText } from "../support/sharing.ts";
import { until } from "../support/wait.ts";
import { converse, haveAgents, manage } from "./support/harness.ts";

const NODE = findExecutable("node", Deno.env.get("PATH"));
const EVERYTHING = join(REPO, ".tools/agents/server-everything/node_modules/@modelcontextprotocol/server-everything");

/** A plugin with one skill and one server, which starts only if its root variable is filled in. */
function savePlugin(sandbox, folder, name, { manifest, root, version = "1.0.0" }) {
  const mcpServers = { [name]: { command: NODE, args: [`\${${root}}/server.mjs`], env: { VERSION: version } } };
  sandbox.save(join(folder, manifest), JSON.stringify({ name, version, mcpServers }));
  sandbox.save(join(folder, "server.mjs"), `import ${JSON.stringify(join(EVERYTHING, "dist/index.js"))};`);
  sandbox.save(join(folder, "skills", `${name}-skill`, "SKILL.md"), skillText(`${name}-skill`));
}

sandboxTest("the plugins that real agents install are shared", async (sandbox, t) => {
  haveAgents(sandbox, ["claude-code", "codex", "gemini"]);
  const [market, extension] = ["market", "extension"].map((name) => join(sandbox.root, name));
  const plugins = ["claudes", "codexs"].map((name) => ({ name, source: `./${name}` }));
  sandbox.save(
    join(market, ".claude-plugin/marketplace.json"),
    JSON.stringify({ name: "m", owner: { name: "me" }, plugins }),
  );
  const forCodex = { manifest: ".codex-plugin/plugin.json", root: "PLUGIN_ROOT" };
  savePlugin(sandbox, join(market, "claudes"), "claudes", {
    manifest: ".claude-plugin/plugin.json",
    root: "CLAUDE_PLUGIN_ROOT",
  });
  savePlugin(sandbox, join(market, "codexs"), "codexs", forCodex);
  savePlugin(sandbox, extension, "geminis", { manifest: "gemini-extension.json", root: "extensionPath" });

  await manage(sandbox, "claude-code", "plugin", "marketplace", "add", market);
  await manage(sandbox, "claude-code", "plugin", "install", "claudes@m");
  await manage(sandbox, "codex", "plugin", "marketplace", "add", market);
  await manage(sandbox, "codex", "plugin", "add", "codexs@m");
  await manage(sandbox, "gemini", "extensions", "install", extension, "--consent");
  await sandbox.ok("setup", "--yes");
  await sandbox.ok("share", "servers", "--all");
  const client = await sandbox.connect();
  const linkIn = (folder, name) => realPathOf(join(sandbox.userHome, folder, "skills", `${name}-skill`));

  await t.step(
    "Codex calls the servers of Claude Code's plugin and Gemini's, and lists their skills",
    () =>
      converse(sandbox, "codex", async (model) => {
        await model.untilOffered("claudes_get_env");
        assert.match(await model.call("claudes_get_env"), /CLAUDE_PLUGIN_ROOT\W.*market\/claudes/);
        assert.match(await model.call("geminis_get_sum", { a: 19, b: 23 }), /sum of 19 and 23 is 42/);
        assert.equal(model.offered.has("codexs_get_sum"), false);
        for (const name of ["claudes", "codexs", "geminis"]) {
          assert.equal(model.prompt.split(`${name}-skill/SKILL.md`).length - 1, 1, name);
        }
      }),
  );

  await t.step("an update is followed", async () => {
    assert.match(await client.text("codexs_get-env"), /"VERSION": "1.0.0"/);
    savePlugin(sandbox, join(market, "codexs"), "codexs", { ...forCodex, version: "2.0.0" });
    await manage(sandbox, "codex", "plugin", "add", "codexs@m");
    assert.match(await client.text("codexs_get-env"), /"VERSION": "2.0.0"/);
    await until("its skill is linked anew", () => linkIn(".claude", "codexs")?.includes("2.0.0"));
  });

  await t.step("so are disabling and removal", async () => {
    await manage(sandbox, "claude-code", "plugin", "disable", "claudes@m");
    await manage(sandbox, "codex", "plugin", "remove", "codexs@m");
    await manage(sandbox, "gemini", "extensions", "disable", "geminis");
    await until("their tools have gone", async () => (await client.ids()).length === 0);
    await until("their links have gone", () => !linkIn(".codex", "claudes") && !linkIn(".codex", "geminis"));
  });
});
