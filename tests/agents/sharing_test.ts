import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest } from "../support/sandbox.ts";
import { saveClaudeServers, saveSkill, skillText, snapshot } from "../support/sharing.ts";
import { until } from "../support/wait.ts";
import { converse, haveAgents } from "./support/harness.ts";
import { realServer } from "./support/real_servers.ts";

const FOLDERS = { "claude-code": ".claude", "codex": ".codex", "gemini": ".gemini", "hermes": ".hermes" };
const NAMES = Object.keys(FOLDERS);
const DESCRIPTIONS = {
  "from-before": "Does from-before.",
  "made-in-claude-code": "Edited through a link.",
  "made-in-codex": "Does made-in-codex.",
  "made-in-gemini": "Does made-in-gemini.",
  "made-in-hermes": "Does made-in-hermes.",
};

async function callBothServers(sandbox, model) {
  await model.untilOffered("files_read_text_file");
  assert.match(await model.call("files_read_text_file", { path: join(sandbox.project, "poem.txt") }), /roses are red/);
  assert.match(await model.call("files_read_text_file", { path: join(sandbox.root, "beyond.txt") }), /Access denied/);
  // Both agents spell "-" as "_".
  assert.match(await model.call("everything_get_sum", { a: 19, b: 23 }), /sum of 19 and 23 is 42/);
  assert.match(await model.call("everything_get_env"), /GREETING\W+hello from the dotenv/);
}

sandboxTest("real agents share real servers and their skills", async (sandbox, t) => {
  const configs = haveAgents(sandbox, NAMES);
  const everything = { ...realServer("server-everything"), env: { GREETING: "hello from ${PLACE}" } };
  const servers = { files: realServer("server-filesystem", sandbox.project), everything };
  saveClaudeServers(sandbox, servers, JSON.parse(Deno.readTextFileSync(configs["claude-code"])));
  sandbox.save(join(sandbox.home, ".env"), "PLACE=the dotenv\n");
  sandbox.save(join(sandbox.project, "poem.txt"), "roses are red\n");
  sandbox.save(join(sandbox.root, "beyond.txt"), "not for agents\n");
  saveSkill(sandbox, ".claude/skills/from-before");

  const skillFolders = () =>
    snapshot(sandbox.userHome, (path) => !/^\.(claude|codex|gemini|hermes|agents)(\/skills(\/[^.].*)?)?$/.test(path));
  const before = skillFolders();
  const settings = ["codex", "gemini", "hermes"].map((name) => Deno.readTextFileSync(configs[name]));
  await sandbox.ok("setup", "--yes");
  await sandbox.ok("share", "servers", "files", "everything");
  const made = NAMES.map((name) => saveSkill(sandbox, `${FOLDERS[name]}/skills/made-in-${name}`));
  const linkCount = () => Object.values(skillFolders()).filter((what) => what.startsWith("->")).length;
  await until("every skill is linked into the three other agents", () => linkCount() === 5 * 3);
  // By way of Codex's link, to be seen by everyone.
  saveSkill(sandbox, ".codex/skills/made-in-claude-code", skillText("made-in-claude-code", "Edited through a link."));

  for (const name of NAMES) {
    await t.step(
      `${name} lists every skill once, and has each server once`,
      () =>
        converse(sandbox, name, async (model) => {
          for (const [skill, description] of Object.entries(DESCRIPTIONS)) {
            // Codex shows names and paths alone. The others repeat a name, as a heading or in a tool's schema.
            const mark = name === "codex" ? `${skill}/SKILL.md` : description;
            assert.equal(model.prompt.split(mark).length - 1, 1, `How often "${mark}" is listed`);
          }
          if (name === "hermes") {
            assert.match(await model.callByFullName("skill_view", { name: "from-before" }), /Follow the steps/);
          } else if (name === "gemini") {
            assert.match(await model.callByFullName("activate_skill", { name: "from-before" }), /Follow the steps/);
          }
          if (name === "codex" || name === "hermes") await callBothServers(sandbox, model);
          else assert.equal(model.offered.has("files_read_text_file"), name !== "claude-code");
        }),
    );
  }

  await t.step("what the agents unpacked of their own was not spread", async () => {
    assert.ok(Deno.statSync(join(sandbox.userHome, ".codex/skills/.system")).isDirectory);
    const { skills, problems } = await sandbox.json("share");
    assert.deepEqual([skills.length, problems, linkCount()], [5, [], 5 * 3]);
  });

  await t.step("after teardown the agents' folders are as they were", async () => {
    await sandbox.ok("teardown", "--yes");
    const after = skillFolders();
    for (const folder of made) assert.ok(Deno.statSync(join(folder, "SKILL.md")).isFile);
    // Apart from the skills that this test made since, and the folders that hold them.
    const isMadeSince = ([path]) =>
      !(path in before) && made.some((folder) => {
        const absolute = join(sandbox.userHome, path);
        return absolute.startsWith(folder) || folder.startsWith(absolute);
      });
    assert.deepEqual(Object.fromEntries(Object.entries(after).filter((entry) => !isMadeSince(entry))), before);
    assert.deepEqual(["codex", "gemini", "hermes"].map((name) => Deno.readTextFileSync(configs[name])), settings);
    assert.deepEqual(JSON.parse(Deno.readTextFileSync(configs["claude-code"])).mcpServers, servers);
  });
});
