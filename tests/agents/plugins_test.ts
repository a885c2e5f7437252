import assert from "node:assert/strict";
import { join } from "node:path";
import { realPathOf } from "../../src/base/files.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";
import { converse, haveAgents, manage } from "./support/harness.ts";
import { FOR_CLAUDE, saveMarketplace, savePlugin } from "./support/plugins.ts";

sandboxTest("the plugins that real agents install are shared", async (sandbox, t) => {
  haveAgents(sandbox, ["claude-code", "codex", "gemini"]);
  const market = saveMarketplace(sandbox, ["claudes", "codexs"]);
  const extension = join(sandbox.root, "extension");
  const forCodex = { manifest: ".codex-plugin/plugin.json", root: "PLUGIN_ROOT" };
  savePlugin(sandbox, join(market, "claudes"), "claudes", FOR_CLAUDE);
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
