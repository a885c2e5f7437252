import assert from "node:assert/strict";
import { join } from "node:path";
import { contentsOf, savePackage, skillFile } from "../support/packages.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";

sandboxTest("a package's skill reaches a connected agent, and leaves with the package", async (sandbox) => {
  sandbox.save(join(sandbox.userHome, ".codex/config.toml"), "");
  await sandbox.ok("setup", "--yes");
  const agentsSkills = join(sandbox.userHome, ".codex/skills");
  const expectSkill = (name, body) =>
    until(
      `Codex has ${name}`,
      () => Deno.readTextFileSync(join(agentsSkills, name, "SKILL.md")) === skillFile(name, body),
    );

  for (const version of ["1.0.0", "2.0.0"]) {
    const file = await savePackage(sandbox, { "skills/tidy/SKILL.md": skillFile("tidy", version) }, { version });
    await sandbox.ok("package", "install", file, "--yes");
    await expectSkill("tidy", version);
  }

  // The link comes before what it leads to: for an instant in every install, and for longer with rsync.
  Deno.symlinkSync("../tools/late/.skills/late", join(sandbox.home, "skills/late"));
  sandbox.save(join(sandbox.home, "skills/marker/SKILL.md"), skillFile("marker"));
  await expectSkill("marker");
  sandbox.save("late/.skills/late/SKILL.md", skillFile("late"));
  await expectSkill("late");

  await sandbox.ok("package", "uninstall", "kit");
  await until("the link is gone", () => !("tidy" in contentsOf(agentsSkills)));
  assert.deepEqual(Object.keys(contentsOf(agentsSkills)).sort(), ["late", "marker"]);
});
