import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { Home } from "../../src/home/home.ts";
import { readState, updateState } from "../../src/home/state.ts";
import { syncProjectSkills, unlinkProjectSkills } from "../../src/skills/project.ts";
import { Project } from "../../src/trust/project.ts";
import { updateTrust } from "../../src/trust/record.ts";
import { git } from "../support/git.ts";
import { skillText, snapshot } from "../support/sharing.ts";

/** A repository with these skills committed, and a user with Claude Code and Codex connected. */
function repository(...skills) {
  const root = Deno.realPathSync(Deno.makeTempDirSync());
  const home = new Home(join(root, "user", ".mcp"));
  home.create();
  const paths = { config: "", skills: [] };
  updateState(home, (state) => state.agents = { "claude-code": paths, "codex": paths });
  const main = join(root, "main");
  for (const skill of skills) {
    Deno.mkdirSync(join(main, skill), { recursive: true });
    Deno.writeTextFileSync(join(main, skill, "SKILL.md"), skillText(skill.split("/").at(-1).replace(/\W/g, "")));
  }
  git(main, "init");
  git(main, "add", ".");
  git(main, "commit", "-m", "first");
  return {
    root,
    home,
    main,
    trust: () => updateTrust(home, ({ projects }) => projects[main] = { since: "", review: false, definitions: [] }),
    sync: (folder = main, { exclude = [], named = [] } = {}) =>
      syncProjectSkills(home, new Project(folder), () => ({ include: [], exclude }), named),
    links: (folder = main) => Object.entries(snapshot(folder)).filter(([, what]) => what.startsWith("->")).sort(),
    [Symbol.dispose]: () => Deno.removeSync(root, { recursive: true }),
  };
}

Deno.test("a project's skills are linked once it is trusted, unseen by git, and unlinking leaves no trace", () => {
  using repo = repository(".claude/skills/a [1]", ".mcp/skills/b", ".claude/skills/private");
  const { root, home, main, trust, sync, links } = repo;
  const exclude = join(main, ".git", "info", "exclude");
  Deno.mkdirSync(dirname(exclude), { recursive: true });
  Deno.writeTextFileSync(exclude, "mine\r\nno-line-end");
  const files = () => [snapshot(main, (path) => path === ".git"), Deno.readTextFileSync(exclude)];
  const before = files();
  sync();
  assert.deepEqual(files(), before);

  trust();
  const branch = join(root, "branch");
  git(main, "worktree", "add", branch);
  for (const folder of [main, branch]) {
    sync(folder, { exclude: ["private"] });
    assert.deepEqual(links(folder), [
      [".agents/skills/a [1]", "-> ../../.claude/skills/a [1]"],
      [".agents/skills/b", "-> ../../.mcp/skills/b"],
      [".claude/skills/b", "-> ../../.mcp/skills/b"],
    ]);
    assert.equal(git(folder, "status", "--porcelain"), "");
  }
  assert.equal(readState(home).skills, undefined);

  unlinkProjectSkills(home, new Project(main));
  assert.equal(git(branch, "status", "--porcelain"), "");
  git(main, "worktree", "remove", branch);
  unlinkProjectSkills(home, new Project(branch));
  assert.deepEqual(files(), before);
  assert.equal(readState(home).projectSkills, undefined);
});

Deno.test("what takes the place of a project's link is the user's, and git sees it", () => {
  using repo = repository(".claude/skills/a");
  const { main, trust, sync, links } = repo;
  trust();
  sync();
  const link = join(main, ".agents", "skills", "a");
  Deno.removeSync(link);
  assert.deepEqual(sync().problems.map(({ fix }) => fix), [`mcp-discovery trust ${main}`]);
  sync(main, { named: ["*"] });
  assert.equal(links().length, 1);

  Deno.removeSync(link);
  Deno.mkdirSync(link);
  Deno.writeTextFileSync(join(link, "SKILL.md"), skillText("a", "Another."));
  sync();
  assert.equal(git(main, "status", "--porcelain"), "?? .agents/\n");
});

Deno.test("no link is made through a folder that leads out of the project", () => {
  using repo = repository(".claude/skills/a");
  const { root, main, trust, sync } = repo;
  const outside = join(root, "outside");
  Deno.mkdirSync(outside);
  Deno.symlinkSync(outside, join(main, ".agents"));
  trust();
  assert.deepEqual(sync().problems.map(({ file }) => file), [join(main, ".agents", "skills")]);
  assert.deepEqual(snapshot(outside), {});
});
