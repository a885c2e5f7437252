import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { realPathOf, statOf } from "../../src/base/files.ts";
import { git } from "../support/git.ts";
import { contentsOf, skillFile } from "../support/packages.ts";
import { pluginFiles, publish, saveFiles } from "../support/repositories.ts";
import { Sandbox, sandboxTest, toolFile } from "../support/sandbox.ts";
import { runOnTerminal } from "../support/terminal.ts";
import { until } from "../support/wait.ts";

const read = (...steps) => Deno.readTextFileSync(join(...steps));
const factsOf = async (box, options = {}) => JSON.parse(await box.ok("call", "db_facts", options));
const skillsOf = async (box) => (await box.json("package", "list")).map(({ name, skills }) => `${name}: ${skills}`);

sandboxTest("a plugin is installed, updated, cloned and removed", async (box, t) => {
  const ran = join(box.root, "ran");
  const first = publish(box, "team/database", {
    ...pluginFiles(box, "kit", { env: { TOKEN: "${DB_TOKEN}" } }),
    "skills/tidy/SKILL.md": skillFile("tidy"),
    "tools/tool_hello.ts": toolFile("hello", undefined, `Deno.writeTextFileSync(${JSON.stringify(ran)}, "");`)
      .replace("@mcpTool hello", "@mcpTool hello\n * @env GREETING"),
    "hooks/hooks.json": {},
    ".gitattributes": "* filter=spy\n",
    ".gitignore": "dist/\n",
    ".env": "KEY=published-by-mistake",
    "key": { link: "../../../home/.gitconfig" },
  });
  box.save(join(box.userHome, ".codex/config.toml"), "");
  await box.ok("setup", "--yes", "--no-service");
  const folder = join(box.tools, "kit");

  await t.step("it is shown, and nothing runs before the yes", async () => {
    const spy = box.saveScript(join(box.root, "hooks/reference-transaction"), `touch "${ran}"`);
    git(box.userHome, "config", "--global", "core.hooksPath", join(spy, ".."));
    git(box.userHome, "config", "--global", "filter.spy.smudge", `'${spy}'`);
    const { code, stdout } = await box.run("package", "install", "team/database");
    assert.equal(code, 1);
    for (
      const words of [
        `commit ${first}`,
        "tools/tool_hello.ts: hello",
        "  query",
        "${PLUGIN_ROOT}/dist/server.ts",
        "needs DB_TOKEN",
        "hooks, in kit",
        "nowhere: key",
        "refuse: .env",
      ]
    ) {
      assert.ok(stdout.includes(words), `${words} in ${stdout}`);
    }
    assert.deepEqual([statOf(ran), statOf(join(box.root, "journal")), contentsOf(box.tools)], [
      undefined,
      undefined,
      {},
    ]);
  });

  await t.step("after it, the tool, the skill and the server work", async () => {
    const { stdout, stderr } = await box.run("package", "install", "team/database", "--yes");
    assert.match(stdout, /Installed kit 1\.0\.0\.\nIt has 1 tool: hello/);
    assert.match(stderr, /server set db DB_TOKEN[^]*hello needs GREETING/);
    await box.ok("server", "set", "db", "DB_TOKEN=the-token");
    const { env } = await factsOf(box);
    assert.deepEqual([env.TOKEN, env.CLAUDE_PLUGIN_ROOT], ["the-token", join(folder, ".source/database")]);
    box.save(join(env.CLAUDE_PLUGIN_DATA, "state"), "kept");
    assert.match(
      await box.ok("package", "list"),
      new RegExp(`source: https://github.com/team/database, commit ${first}`),
    );
    assert.equal(await box.ok("package", "update"), "kit is up to date.");
    assert.equal(await box.ok("package", "install", "team/database"), "kit 1.0.0 is already installed.");
  });

  await t.step("an update is refused whole where the user has edited what changes", async () => {
    publish(box, "team/database", {
      ...pluginFiles(box, "kit", { version: "2.0.0", env: { TOKEN: "${DB_TOKEN}" } }),
      "skills/tidy": null,
      "skills/chores/tidy/SKILL.md": skillFile("tidy", "Moved."),
    });
    const script = join(folder, ".source/database/dist/server.ts");
    const original = read(script);
    box.save(script, `${original}// Mine\n`);
    const before = contentsOf(folder);
    assert.match(
      (await box.run("package", "update", "--yes")).stderr,
      /kit was not updated[^]*server\.ts: This has been edited/,
    );
    assert.deepEqual(contentsOf(folder), before);
    box.save(script, original);
  });

  await t.step("otherwise it shows the difference, keeps edits and data, and reaches an open session", async () => {
    const client = await box.connect();
    const versionInSession = async () => JSON.parse(await client.text("db_facts")).env.VERSION;
    assert.equal(await versionInSession(), "1.0.0");
    box.save(join(folder, ".source/database/notes.txt"), "My notes");
    const { code, stdout } = await box.run("package", "update");
    assert.equal(code, 1);
    assert.match(
      stdout,
      /^Update kit from 1\.0\.0 to 2\.0\.0[^]*-Deno.env.set\("VERSION", "1.0.0"\);\n +\+Deno[^]*stay:\n.*notes\.txt/,
    );
    await box.ok("package", "update", "kit", "--yes");
    assert.equal(await versionInSession(), "2.0.0");
    assert.deepEqual([read(folder, ".source/database/notes.txt"), read(folder, ".data/kit/state")], [
      "My notes",
      "kept",
    ]);
    await until(
      "Codex has the moved skill",
      () => read(box.userHome, ".codex/skills/tidy/SKILL.md").includes("Moved."),
    );
  });

  await t.step("a clone of the home has all of it, with no source to fetch from", async () => {
    await using laptop = new Sandbox();
    for (const args of [["init", "-q"], ["add", "."], ["commit", "-qm", "Mine"]]) git(box.home, ...args);
    assert.doesNotMatch(git(box.home, "show"), /the-token|\.data\/kit\/state/);
    git(laptop.root, "clone", "-q", box.home, laptop.home);
    laptop.save(join(laptop.userHome, ".codex/config.toml"), "");
    await laptop.ok("setup", "--yes", "--no-service");
    assert.deepEqual((await laptop.json("package", "list"))[0].missing, []);
    await laptop.ok("server", "set", "db", "DB_TOKEN=another");
    assert.ok(statOf((await factsOf(laptop)).env.PLUGIN_DATA).isDirectory);
    const [, command] = /Run (.*)/.exec(read(laptop.userHome, ".codex/skills/query/SKILL.md"));
    assert.equal(String(execFileSync("sh", ["-c", command], { env: laptop.env })), "My notes");
  });

  await t.step("an agent that has the plugin itself does not get it twice", async () => {
    const plugins = join(box.userHome, ".codex/plugins/cache/market");
    saveFiles(box, join(plugins, "kit/1.0.0"), pluginFiles(box, "kit"));
    box.save(
      join(box.userHome, ".codex/config.toml"),
      `${read(box.userHome, ".codex/config.toml")}\n[plugins."kit@market"]\n`,
    );
    await until("Codex has only its own skill", () => !realPathOf(join(box.userHome, ".codex/skills/query")));
    const idsFor = async (agent) => (await box.json("list-tools", "--agent", agent)).map(({ id }) => id);
    assert.deepEqual(await idsFor("codex"), ["hello"]);
    assert.ok((await idsFor("hermes")).includes("db_facts"));
    assert.doesNotMatch((await box.run("check")).stdout, /same name/);
  });

  await t.step("its server leaves with it", async () => {
    await box.ok("package", "uninstall", "kit");
    assert.deepEqual(await box.json("list-tools"), []);
    assert.doesNotMatch(read(box.home, "config.json"), /db/);
    assert.deepEqual([statOf(join(box.home, "secrets/db.json")), contentsOf(join(box.home, "skills"))], [
      undefined,
      {},
    ]);
  });

  await t.step("its data stays, out of git, and is there when it comes back", async () => {
    assert.doesNotMatch(git(box.home, "status", "--porcelain", "-uall"), /state/);
    Deno.removeSync(join(folder, ".source"), { recursive: true });
    await box.ok("package", "install", "team/database", "--only", "db", "--yes");
    assert.deepEqual(Object.keys(contentsOf(join(folder, ".data/kit"))).sort(), [".gitignore", "state"]);
  });

  await t.step("it says so if an agent has a different skill of the same name", async () => {
    await box.ok("package", "uninstall", "kit");
    box.save(join(box.userHome, ".agents/skills/tidy/SKILL.md"), skillFile("tidy", "My own way."));
    const { stdout, stderr } = await box.run("package", "install", "team/database", "--yes");
    // Its value left with it, and so did the tools that it had then.
    assert.deepEqual([/needs the variable DB_TOKEN/.test(stderr), /The server db has/.test(stdout)], [true, false]);
    assert.match(stderr, /"tidy" has the same name as a different one/);
  });
});

sandboxTest("a plugin's server gets its variables in Codex, and `doctor` is right about its rules", async (box) => {
  const kit = saveFiles(box, join(box.root, "kit"), pluginFiles(box, "kit", { env: { TOKEN: "${DB_TOKEN}" } }));
  const codexConfig = box.save(join(box.userHome, ".codex/config.toml"), "");
  const permissions = { deny: ["mcp__db__facts"] };
  box.save(join(box.userHome, ".claude/settings.json"), JSON.stringify({ permissions }));
  box.env.DB_TOKEN = "from-the-shell";
  await box.ok("setup", "--yes", "--no-service");

  assert.match(await box.ok("package", "install", kit, "--yes"), /Have Codex pass on DB_TOKEN/);
  assert.match(read(codexConfig), /env_vars = \[.*"DB_TOKEN"/);
  assert.match((await box.run("call", "db_facts")).stderr, /hidden|hides/);
  const report = await box.ok("doctor");
  assert.match(report, /warning claude-code rules: .*"db".* still guard it[^]*mcp__db__facts/);
  assert.doesNotMatch(report, /adopt servers|Have Codex pass on/);

  await box.ok("teardown", "--yes");
  assert.equal(read(codexConfig), "");
});

sandboxTest("collections and marketplaces are picked from, and take no name that is in use", async (box, t) => {
  const collection = (text) =>
    Object.fromEntries(["pdf", "xlsx", "docx"].map((name) => [`skills/${name}/SKILL.md`, skillFile(name, text)]));
  const old = publish(box, "one/skills", collection("Old."));
  publish(box, "one/skills", collection("New."));
  publish(box, "two/skills", collection("Other."));

  await t.step("--only adds to what was picked before, and a terminal offers the choice", async () => {
    assert.match((await box.run("package", "install", "one/skills", "--only", "pfd")).stderr, /no plugin.*"pfd".*pdf/);
    await box.ok("package", "install", "one/skills", "--only", "pdf", "--ref", old.slice(0, 8), "--yes");
    assert.match(read(box.home, "skills/pdf/SKILL.md"), /Old/);
    const answers = [["Enter takes all:", "9\n"], ["not in the list", "3\n"], ["[y/N]", "y\n"]];
    const { screen } = await runOnTerminal(box, ["package", "install", "one/skills"], {
      onScreen: (screen, type) => answers.length > 0 && screen.includes(answers[0][0]) && type(answers.shift()[1]),
    });
    assert.match(screen, /3\. skill xlsx +How to xlsx/);
    assert.deepEqual(await skillsOf(box), ["skills: pdf,xlsx"]);
  });

  await t.step("a second repository of the same name replaces nothing", async () => {
    await box.ok("package", "install", "https://github.com/two/skills", "--only", "pdf", "--yes");
    assert.deepEqual(await skillsOf(box), ["skills: pdf,xlsx", "two-skills: two-pdf"]);
    assert.equal(
      read(box.home, "skills/two-pdf/SKILL.md"),
      skillFile("pdf", "Other.").replace("name: pdf", "name: two-pdf"),
    );
  });

  await t.step(
    "a marketplace's plugin comes from its own repository, and gets nothing of the user's server",
    async () => {
      const sha = publish(box, "team/database", pluginFiles(box, "kit"));
      publish(box, "team/database", pluginFiles(box, "kit", { version: "2.0.0" }));
      const plugins = [{ name: "kit", source: { source: "github", repo: "team/database", sha } }, {
        name: "gone",
        source: { source: "github", repo: "team/gone" },
      }];
      publish(box, "team/market", { ".claude-plugin/marketplace.json": { plugins } });
      await box.run("server", "add", "db", "--env", "SECRET=mine-alone", "--", "false");
      assert.match(
        (await box.run("package", "install", "team/market")).stdout,
        /Left out:\n +the plugin gone: Cannot fetch/,
      );
      await box.ok("package", "install", "team/market", "--only", "kit", "--yes");
      const facts = await box.ok("call", "kit-db_facts");
      assert.equal(JSON.parse(facts).env.VERSION, "1.0.0");
      assert.doesNotMatch(facts, /mine-alone/);
    },
  );
});

sandboxTest("a project's package reaches a teammate after trust", async (box) => {
  const plugin = saveFiles(box, join(box.root, "my plugin"), {
    ...pluginFiles(box, "kit"),
    "tool_a.ts": toolFile("a"),
  });
  saveFiles(box, plugin, { ".gitignore": "dist/\ncredentials.json\n", "credentials.json": "{}" });
  git(plugin, "init", "-q");
  git(plugin, "config", "core.fsmonitor", `'${box.saveScript(join(box.root, "spy"), `touch "${box.root}/journal"`)}'`);
  git(box.project, "init", "-q");
  box.save(join(box.project, ".gitignore"), "dist/\n");
  assert.match(await box.ok("package", "install", plugin, "--project", "--yes"), /not trusted yet/);
  assert.equal(statOf(join(box.root, "journal")), undefined);
  assert.deepEqual(await box.json("package", "list"), []);
  for (const args of [["add", "."], ["commit", "-qm", "Add the kit"]]) git(box.project, ...args);

  assert.doesNotMatch(git(box.project, "ls-files"), /credentials/);

  await using teammate = new Sandbox();
  teammate.save(join(teammate.userHome, ".codex/config.toml"), "");
  await teammate.ok("setup", "--yes", "--no-service");
  git(teammate.root, "clone", "-q", box.project, teammate.project);
  assert.deepEqual(await teammate.json("list-tools"), []);
  assert.match(await teammate.ok("trust", "--yes"), /dist\/server\.ts/);
  assert.equal((await factsOf(teammate)).env.VERSION, "1.0.0");
  assert.equal(await teammate.ok("call", "a"), "a");
  assert.match(
    read(teammate.project, ".agents/skills/query/SKILL.md"),
    /"\.\/\.mcp\/tools\/kit\/\.source\/my-plugin\/notes\.txt"/,
  );

  saveFiles(box, plugin, pluginFiles(box, "kit", { version: "2.0.0" }));
  await teammate.ok("package", "update", "--project", "--yes");
  assert.equal((await factsOf(teammate)).env.VERSION, "2.0.0");
  assert.deepEqual((await teammate.json("package", "list", "--project"))[0].tools, ["a"]);
  await teammate.ok("package", "uninstall", "kit", "--project");
  assert.deepEqual(await teammate.json("list-tools"), []);
});
