import assert from "node:assert/strict";
import { join } from "node:path";
import { attempt } from "../../src/base/files.ts";
import { repository } from "../support/projects.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { skillText } from "../support/sharing.ts";
import { until } from "../support/wait.ts";

sandboxTest("other agents get a plugin's skill with its variables filled in", async (box) => {
  const at = (path) => join(box.userHome, path);
  const root = at(".claude/plugins/cache/m/docs/1");
  const text = skillText("pdf") + 'Run "${CLAUDE_PLUGIN_ROOT}/fill.sh" on ${FILE}.\n';
  const original = box.save(join(root, "skills/pdf/SKILL.md"), text);
  box.saveScript(join(root, "skills/pdf/scripts/check.sh"), "echo one");
  const plugins = { "docs@m": [{ scope: "user", installPath: root, version: "1" }] };
  box.save(at(".claude/plugins/installed_plugins.json"), JSON.stringify({ version: 2, plugins }));
  box.save(at(".claude/settings.json"), JSON.stringify({ enabledPlugins: { "docs@m": true } }));
  await box.ok("connect", "claude-code", "hermes");
  await box.ok("share", "skills", "pdf");

  const read = (path) => attempt(() => Deno.readTextFileSync(at(`.hermes/skills/pdf/${path}`)));
  const filled = text.replace("${CLAUDE_PLUGIN_ROOT}", root);
  assert.deepEqual([read("SKILL.md"), Deno.readTextFileSync(original)], [filled, text]);
  assert.ok(Deno.statSync(at(".hermes/skills/pdf/scripts/check.sh")).mode & 0o100);
  const client = await box.connect({ args: ["--agent", "hermes"] });
  assert.ok((await client.text("discovery_search", { skill: "pdf" })).includes(filled));

  box.save(original, `${text}Then stop.\n`);
  await until("the copy follows", () => read("SKILL.md") === `${filled}Then stop.\n`);
  Deno.renameSync(join(box.home, "cache/plugin-skills"), join(box.root, "old"));
  await until("a lost copy is made again", () => read("SKILL.md"));
  await box.ok("unshare", "skills", "pdf");
  assert.deepEqual([...Deno.readDirSync(join(box.home, "cache/plugin-skills"))], []);
});

sandboxTest("an agent does not find the skills of a plugin that the project switches off in it", async (box) => {
  const inHome = (path, text) => box.save(join(box.userHome, path), text);
  const installPath = join(box.userHome, ".claude/kit");
  inHome(".claude/kit/skills/pdf/SKILL.md", skillText("pdf"));
  inHome(".claude/plugins/installed_plugins.json", JSON.stringify({ plugins: { "docs@m": [{ installPath }] } }));
  inHome(".claude/settings.json", JSON.stringify({ enabledPlugins: { "docs@m": true } }));
  inHome(".codex/plugins/cache/m/office/local/skills/xls/SKILL.md", skillText("xls"));
  inHome(".codex/config.toml", `[plugins."office@m"]\nenabled = true\n`);
  await box.ok("connect", "claude-code", "codex");
  await box.ok("share", "skills", "pdf", "xls");
  const { cwd, save } = repository(box, "repo");
  save(".claude/settings.json", {});

  const cases = [
    ["claude-code", "pdf", "xls", ".claude/settings.local.json", { enabledPlugins: { "docs@m": false } }],
    ["codex", "xls", "pdf", ".codex/config.toml", `[plugins."office@m"]\nenabled = false\n`],
  ];
  for (const [agent, own, other, file, switchedOff] of cases) {
    const client = await box.connect({ cwd, args: ["--agent", agent] });
    const read = (skill) => client.text("discovery_search", { skill }).catch(({ message }) => message);
    assert.ok((await read(own)).includes(skillText(own)));
    const path = save(file, switchedOff);
    assert.match(await read(own), /No skill "\w+" is shared with you/);
    assert.ok((await read(other)).includes(skillText(other)));
    Deno.removeSync(path);
  }
});
