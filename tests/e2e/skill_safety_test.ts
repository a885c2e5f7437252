// Sharing costs no skill, whatever else writes to the agents' folders or to ours.
import assert from "node:assert/strict";
import { join } from "node:path";
import { isWaitingForLock } from "../stress/support/observe.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { saveClaudeServers, saveSkill, skillText, snapshot } from "../support/sharing.ts";
import { until } from "../support/wait.ts";

const HERMES_REVIEW = skillText("review", "As Hermes does it.");

/** `body` runs after `setup`, in a home where Hermes has the skill `review`, and Claude Code those in `claudes`. */
function skillTest(name, claudes, body) {
  sandboxTest(name, async (box) => {
    saveClaudeServers(box, {});
    box.save(join(box.userHome, ".hermes/config.yaml"), "model: mine\n");
    const original = saveSkill(box, ".hermes/skills/review", HERMES_REVIEW);
    for (const skill of claudes) saveSkill(box, `.claude/skills/${skill}`);
    await box.ok("setup", "--yes");
    await body(box, original);
  });
}

const linksIn = (box) =>
  Object.entries(snapshot(box.userHome, (path) => [".mcp", ".cache"].includes(path)))
    .filter(([, content]) => content.startsWith("-> ")).map(([path]) => path).sort();

for (const [what, claudes] of [["a skill of the same name", ["review"]], ["our link", []]]) {
  skillTest(`a copy that replaces ${what} overwrites no other agent's skill`, claudes, async (box, original) => {
    Deno.removeSync(join(box.userHome, ".claude/skills/review"), { recursive: true });
    await box.ok("check");
    saveSkill(box, ".claude/skills/review", skillText("review", "A new way."));
    assert.equal(Deno.readTextFileSync(join(original, "SKILL.md")), HERMES_REVIEW);
  });
}

skillTest("what an installer overwrites through our link has a copy", [], async (box) => {
  saveSkill(box, ".claude/skills/review", skillText("review", "From an installer."));
  await box.ok("check");
  assert.ok(Object.values(snapshot(join(box.home, "backups", "skills"))).includes(HERMES_REVIEW));
});

skillTest("two commands at once both have their way", ["a", "b"], async (box) => {
  // Each has read the settings by the time it opens the lock, which is held until both have.
  const lock = Deno.openSync(join(box.home, "run", "config.lock"), { write: true, create: true });
  lock.lockSync(true);
  const commands = ["a", "b"].map((name) => box.spawn(["unshare", "skills", name]));
  if (Deno.build.os === "linux") {
    await until("both wait for the lock", () => commands.every(({ pid }) => isWaitingForLock(pid)));
  }
  lock.close();
  for (const command of commands) assert.equal((await command.output()).code, 0);
  const { share } = JSON.parse(Deno.readTextFileSync(join(box.home, "config.json")));
  assert.deepEqual([share.skills.exclude.sort(), linksIn(box)], [["a", "b"], [".claude/skills/review"]]);
});

skillTest("a state.json that is cut short leaves no link behind", ["notes"], async (box) => {
  assert.deepEqual(linksIn(box), [".claude/skills/review", ".hermes/skills/notes"]);
  Deno.truncateSync(join(box.home, "state.json"), 100);
  await box.ok("teardown", "--yes");
  assert.deepEqual(linksIn(box), []);
});
