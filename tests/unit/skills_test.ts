import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { Machine } from "../../src/agents/machine.ts";
import { AGENTS } from "../../src/agents/registry.ts";
import { decodeText, namesIn } from "../../src/base/files.ts";
import { Home } from "../../src/home/home.ts";
import { readState } from "../../src/home/state.ts";
import { excluding, including } from "../../src/manage/sharing/reselect.ts";
import { backUpSkills } from "../../src/skills/backups.ts";
import { findSkills } from "../../src/skills/find.ts";
import { readFrontmatter } from "../../src/skills/frontmatter.ts";
import { applyChanges, changesBetween, ourLinks, reservedPaths } from "../../src/skills/links.ts";
import { planLinks } from "../../src/skills/plan.ts";
import { mapRoots } from "../../src/skills/roots.ts";
import { sees } from "../../src/skills/skill.ts";
import { skillText, snapshot } from "../support/sharing.ts";

/** A user with these agents connected. Nothing here looks at the real home. */
function user(...names) {
  const folder = Deno.realPathSync(Deno.makeTempDirSync());
  const home = new Home(join(folder, ".mcp"));
  home.create();
  const machine = new Machine(Deno.build.os, folder, () => undefined);
  const agents = AGENTS.filter(({ name }) => names.includes(name)).map((agent) => ({
    agent,
    isFound: true,
    config: agent.places(machine).configs[0],
    ...agent.places(machine),
  }));
  const at = (path) => (Deno.mkdirSync(dirname(join(folder, path)), { recursive: true }), join(folder, path));
  const files = () => snapshot(folder, (path) => path === ".mcp");
  return {
    home,
    machine,
    at,
    files,
    skill: (path, text = skillText(path.split("/").at(-1))) => Deno.writeTextFileSync(at(`${path}/SKILL.md`), text),
    links: () => Object.entries(files()).filter(([, what]) => what.startsWith("->")).map(([path]) => path).sort(),
    sync(include = ["*"], named = []) {
      const { roots, readers } = mapRoots(home, agents, machine);
      const existing = ourLinks(readState(home));
      const { sightings } = findSkills(roots, (path) => existing.has(path));
      const [selection, reserved] = [{ include, exclude: [] }, reservedPaths(readState(home), existing)];
      const plan = planLinks({ sightings, connected: readers, selection, existing, reserved, named });
      const { problems } = applyChanges(home, changesBetween(existing, plan.links), plan);
      return { ...plan, readers, problems: [...plan.problems, ...problems].map(({ message }) => message) };
    },
    [Symbol.dispose]: () => Deno.removeSync(folder, { recursive: true }),
  };
}

Deno.test("every agent sees a skill from any folder, and no link is made that another makes needless", () => {
  using me = user(...AGENTS.map(({ name }) => name));
  const origins = [".mcp", ".claude", ".codex", ".hermes", ".gemini", ".agents", ".config/opencode"];
  origins.forEach((origin, index) => me.skill(`${origin}/skills/s${index}`));
  const { skills, readers, problems } = me.sync();
  assert.deepEqual([skills.length, problems], [origins.length, []]);
  for (const skill of skills) assert.ok(readers.every((reader) => sees(reader, skill)), skill.name);
  const folders = me.links().filter((path) => path.endsWith("/s1")).map((path) => path.split("/")[0]);
  assert.deepEqual(folders, [".agents", ".codebuddy", ".gemini", ".hermes", ".junie", ".kiro", ".trae"]);
});

Deno.test("skills that ship with an agent are not spread, nor shadowed", () => {
  using me = user("claude-code", "codex", "hermes");
  me.skill(".codex/skills/.system/skill-creator");
  me.skill(".hermes/skills/office/pdf");
  Deno.writeTextFileSync(me.at(".hermes/skills/.bundled_manifest"), "pdf:0a1b\r\n");
  assert.deepEqual([me.sync().skills, me.links()], [[], []]);
  me.skill(".claude/skills/pdf", skillText("pdf", "My own."));
  assert.match(String(me.sync().problems), /same name as a different one that comes with hermes/);
  assert.deepEqual(me.links(), [".codex/skills/pdf"]);
});

Deno.test("copies made by hand are one skill until they drift, and the one that was linked stays linked", () => {
  using me = user("claude-code", "codex", "hermes");
  me.skill(".codex/skills/notes");
  me.sync();
  Deno.removeSync(me.at(".claude/skills/notes"));
  me.skill(".claude/skills/notes");
  assert.deepEqual([me.sync().problems, me.links()], [[], [".hermes/skills/notes"]]);
  Deno.writeTextFileSync(me.at(".claude/skills/notes/extra.py"), "");
  assert.match(String(me.sync().problems), /same name as a different one/);
  assert.equal(me.files()[".hermes/skills/notes"], `-> ${me.at(".codex/skills/notes")}`);
});

Deno.test("only links that we made are removed, and nothing is overwritten", () => {
  using me = user("claude-code", "codex", "hermes", "gemini");
  me.skill("dotfiles/notes");
  Deno.symlinkSync(me.at("dotfiles/notes"), me.at(".claude/skills/notes"));
  Deno.writeTextFileSync(me.at(".gemini/skills/notes"), "a plain file");
  assert.match(String(me.sync().problems), /^gemini cannot have the skill .* something else has this name/);
  assert.deepEqual(me.links(), [".claude/skills/notes", ".codex/skills/notes", ".hermes/skills/notes"]);

  Deno.removeSync(me.at(".codex/skills/notes"));
  Deno.symlinkSync(me.at("elsewhere"), me.at(".codex/skills/notes"));
  me.sync([]);
  assert.deepEqual(me.links(), [".claude/skills/notes", ".codex/skills/notes"]);
  assert.deepEqual([me.files()[".gemini/skills/notes"], me.files()[".hermes"]], ["a plain file", undefined]);
});

Deno.test("folders that are links to one another, or to themselves, count once", () => {
  using me = user("claude-code", "codex", "hermes");
  me.skill(".agents/skills/notes");
  Deno.symlinkSync(me.at(".agents/skills"), me.at(".claude/skills"));
  Deno.symlinkSync(me.at(".agents/skills"), me.at(".agents/skills/loop"));
  const { skills, problems } = me.sync();
  assert.deepEqual([skills.length, problems], [1, []]);
  assert.deepEqual(me.links(), [".agents/skills/loop", ".claude/skills", ".hermes/skills/notes"]);
});

Deno.test("a skill that breaks in the middle of an edit keeps its links", () => {
  using me = user("claude-code", "codex");
  me.skill(".claude/skills/notes");
  me.sync();
  me.skill(".claude/skills/notes", "");
  assert.deepEqual([me.sync().problems.length, me.links()], [1, [".codex/skills/notes"]]);
});

Deno.test("a path that someone else vacated is linked only when asked", () => {
  using me = user("claude-code", "codex", "hermes");
  me.skill(".claude/skills/review");
  me.skill(".hermes/skills/review", skillText("review", "Another way."));
  me.sync();
  Deno.removeSync(me.at(".claude/skills/review"), { recursive: true });
  assert.match(String(me.sync().problems), /What was here has been removed/);
  assert.deepEqual(me.links(), [".codex/skills/review"]);
  Deno.removeSync(me.at(".codex/skills/review"));
  assert.deepEqual([me.sync().problems.length, me.sync().problems.length, me.links()], [2, 2, []]);
  assert.deepEqual([me.sync(["*"], ["review"]).problems, me.links().length], [[], 2]);

  // What we remove ourselves is no one else's.
  me.sync(["other"]);
  assert.deepEqual([me.sync().problems, me.links().length], [[], 2]);
  me.sync([]);
  assert.equal(readState(me.home).skills, undefined);
});

Deno.test("the copies of a skill are bounded, and a burst of writes does not push out what it overwrote", () => {
  using me = user();
  me.skill("notes", "mine");
  Deno.writeFileSync(me.at("notes/a.bin"), new Uint8Array(9 * 1024 * 1024));
  Deno.writeTextFileSync(me.at("notes/scripts/run.py"), "print()");
  Deno.symlinkSync(me.at("notes"), me.at("notes/loop"));
  const backUp = () => assert.deepEqual(backUpSkills(me.home, [me.at("notes")]), []);
  backUp();
  backUp();
  const folder = join(me.home.backups, "skills", namesIn(join(me.home.backups, "skills"))[0]);
  const copies = () => namesIn(folder).sort().map((name) => snapshot(join(folder, name)));
  const original = { "SKILL.md": "mine", "scripts": "folder", "scripts/run.py": "print()" };
  assert.deepEqual(copies(), [original]);
  for (let length = 5; length < 15; length++) {
    me.skill("notes", "x".repeat(length));
    backUp();
  }
  assert.deepEqual([copies().length, copies()[0]], [5, original]);
});

Deno.test("a skill is linked to just those agents that do not look where it is", () => {
  const deep = "a/b/c/d/e/f";
  const cases = [
    [`.agents/skills/${deep}/notes`, ["codex", "opencode"], [".codex/skills/notes"]],
    [".agents/skills/a/b/c/d/e/notes", ["codex", "gemini"], [".gemini/skills/notes"]],
    [`.hermes/skills/${deep}/notes`, ["hermes", "gemini"], [".gemini/skills/notes"]],
    [".hermes/skills/.mine/notes", ["hermes", "gemini"], [".gemini/skills/notes"]],
    [".hermes/skills/.archive/notes", ["hermes", "gemini"], []],
    [".claude/skills/a/notes", ["claude-code", "gemini"], []],
    [".config/opencode/skill/notes", ["opencode", "gemini"], [".gemini/skills/notes"]],
    [".config/devin/skills/notes", ["windsurf", "gemini"], [".gemini/skills/notes"]],
  ];
  for (const [path, names, links] of cases) {
    using me = user(...names);
    me.skill(path);
    assert.deepEqual([me.sync().problems, me.links()], [[], links], path);
  }
});

Deno.test("a skill inside another gets its own link only where it would not be found through the other's", () => {
  using me = user("claude-code", "codex", "hermes");
  for (const path of ["kit", "kit/inner", "kit/templates/example"]) me.skill(`.hermes/skills/${path}`);
  me.sync();
  assert.deepEqual(me.links(), [".claude/skills/inner", ".claude/skills/kit", ".codex/skills/kit"]);
});

Deno.test("the folders that an agent's config names are its own", () => {
  const cases = [
    ["hermes", ".hermes/config.yaml", () => "skills:\n  external_dirs:\n    - ~/team\n"],
    ["hermes", ".hermes/config.yaml", () => "skills:\r\n  external_dirs: ${HOME}/team/notes\r\n"],
    ["hermes", ".hermes/config.yaml", () => "skills: { external_dirs: [../team] }"],
    ["opencode", ".config/opencode/opencode.jsonc", () => '{ "skills": { "paths": ["~/team"] } } // Mine'],
    ["qwen", ".qwen/settings.json", () => '{ "skills": { "directories": ["~/team"] } }'],
    ["copilot", ".copilot/settings.json", (team) => JSON.stringify({ skillDirectories: [team] })],
  ];
  for (const [name, config, textFor] of cases) {
    using me = user(name, "gemini");
    Deno.writeTextFileSync(me.at(config), textFor(me.at("team")));
    me.skill("team/notes");
    assert.deepEqual([me.sync().problems, me.links()], [[], [".gemini/skills/notes"]], textFor("team"));
  }
});

Deno.test("opencode's switches for skills are read from its configs in the order in which it merges them", () => {
  using me = user();
  const agent = AGENTS.find(({ name }) => name === "opencode");
  const usual = (name) => me.at(`.config/opencode/${name}`);
  Deno.writeTextFileSync(usual("opencode.json"), JSON.stringify({ permission: { skill: { pdf: "allow" } } }));
  Deno.writeTextFileSync(usual("opencode.jsonc"), JSON.stringify({ permission: { skill: { pdf: "deny" } } }));
  // The second is where OPENCODE_CONFIG leads.
  for (const config of [usual("opencode.json"), me.at("work/agent.json")]) {
    const located = { agent, config, skills: [usual("skills")], isFound: true };
    const { readers: [{ isSwitchedOff }] } = mapRoots(me.home, [located], me.machine);
    assert.deepEqual(["pdf", "xls"].map((name) => isSwitchedOff({ names: [name], files: [] })), [true, false], config);
  }
});

Deno.test("frontmatter as people save it reads the same", () => {
  const clean = skillText("notes");
  const variants = [
    clean.replaceAll("\n", "\r\n"),
    `\ufeff${clean}`,
    clean.replaceAll("---", "--- "),
    "---\n# Mine\nname: 'notes'\ndescription: >\n  Заметки:\n  on two lines\nextra: [1]\n---",
  ];
  for (const text of variants) {
    const read = readFrontmatter(decodeText(new TextEncoder().encode(text)), "SKILL.md", "notes");
    const description = text.includes("Заметки") ? "Заметки: on two lines" : "Does notes.";
    assert.deepEqual(read, { name: "notes", description, isUsable: true, problems: [] }, text);
  }
});

Deno.test("invalid frontmatter has a line and a fix", () => {
  const cases = [
    ["# Notes\n", false, 1, /does not begin with frontmatter.*name: notes/],
    ["---\nname: notes\n", false, 1, /never ends.*---/],
    ["---\nname: notes\ndescription: Use when: ever\n---", true, 3, /not valid YAML.*in quotes/],
    ["---\nname: notes\nname: again\ndescription: x\n---", true, 3, /not valid YAML.*Keep one/],
    ["---\nname: notes\ndescription:\n---", false, 3, /no description/],
    ["---\nname: notes\ndescription:\u00a0x\n---", false, 3, /no-break space/],
    [skillText("notes", "x\nargument-hint: [a] [b]"), true, 4, /not valid YAML.*in quotes/],
    [skillText("notes", "caf\ufffd"), true, 3, /not UTF-8/],
    ["-\0-\0-\0", false, 1, /Save it as UTF-8/],
    ["---\ndescription: x\n---", true, 1, /no name.*name: notes/],
    [skillText("My Notes"), true, 2, /not a valid name.*name: notes/],
    [skillText("other"), true, 2, /its folder "notes"/],
    [skillText("notes", "x".repeat(1025)), true, 3, /1025 characters/],
  ];
  for (const [text, isUsable, line, pattern] of cases) {
    const { problems: [problem], ...read } = readFrontmatter(text, "SKILL.md", "notes");
    assert.deepEqual([read.isUsable, problem.severity === "warning", problem.line], [isUsable, isUsable, line], text);
    assert.match(`${problem.message} ${problem.hint}`, pattern);
  }
});

Deno.test("share and unshare change the lists as little as they can", () => {
  const lists = (include, exclude = []) => ({ include, exclude });
  assert.deepEqual(excluding(lists(["a", "b"]), ["a"]), lists(["b"]));
  assert.deepEqual(excluding(lists(["*"]), ["a"], ["alias"]), lists(["*"], ["a", "alias"]));
  assert.deepEqual(excluding(lists(["*"]), ["a*"]), lists(["*"], ["a*"]));
  assert.deepEqual(including(lists(["*"], ["a", "alias", "b"]), ["a"], ["alias"]), lists(["*"], ["b"]));
  assert.deepEqual(including(lists(["a"]), ["a", "b"]), lists(["a", "b"]));
});
