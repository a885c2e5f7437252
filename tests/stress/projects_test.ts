import assert from "node:assert/strict";
import { join } from "node:path";
import { namesIn } from "../../src/base/files.ts";
import { Home } from "../../src/home/home.ts";
import { isUpToDate, ProjectListFile } from "../../src/projects/list.ts";
import { Project } from "../../src/trust/project.ts";
import { updateTrust } from "../../src/trust/record.ts";
import { repository } from "../support/projects.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { MockServer, saveClaudeServers } from "../support/sharing.ts";
import { until } from "../support/wait.ts";

/** The inodes that a process watches. */
function watchedBy(pid) {
  const read = (name) => Deno.readTextFileSync(`/proc/${pid}/fdinfo/${name}`);
  const lines = namesIn(`/proc/${pid}/fdinfo`).map(read).join("").matchAll(/^inotify wd:\w+ ino:(\w+)/gm);
  return new Set(lines.map(([, inode]) => parseInt(inode, 16)));
}

sandboxTest(
  "a project is watched only while it is open, and its first list is current all the same",
  async (box, t) => {
    const repo = repository(box, "monorepo");
    const mock = new MockServer(box, "db").entry();
    const home = new Home(box.home);
    box.save("tool_mine.ts", toolFile("mine"));
    box.configure({ disabled_tools: ["*_b*", "*_c*", "*_e*", "*_fr*", "*_g*", "*_p*", "*_r*", "*_w*"] });
    saveClaudeServers(box, {});
    repo.save(".mcp/tools/deep/tool_one.ts", toolFile("one"));
    const packages = Array.from({ length: 200 }, (_, index) => join(repo.root, "packages", `${index}`));
    for (const root of packages) box.save(join(root, ".mcp/tools/tool_other.ts"), toolFile("other"));
    await box.ok("share", "servers", "--all");
    await box.ok("trust", "--yes", repo.root);
    updateTrust(home, ({ projects }) => packages.forEach((root) => projects[root] = projects[repo.root]));

    const isWatched = (folder) => watchedBy(box.daemonPid()).has(Deno.statSync(folder).ino);
    const list = new ProjectListFile(home, new Project(repo.root));
    const untilClosed = () => until("it has closed", () => !isWatched(repo.root) && isUpToDate(list.read()));
    async function firstList() {
      const client = await box.connect({ cwd: repo.cwd, args: ["--agent", "codex"] });
      return await client.ids().finally(() => client.close());
    }

    await t.step("an unchanged one is listed with no word from the daemon", async () => {
      await untilClosed();
      Deno.kill(box.daemonPid(), "SIGSTOP");
      const client = await box.connect({ cwd: repo.cwd });
      const [ids, left] = [await client.ids(), namesIn(join(home.run, "projects"))];
      Deno.kill(box.daemonPid(), "SIGCONT");
      assert.deepEqual([ids, left.filter((name) => name.startsWith("request-"))], [["mine", "one"], []]);
      await until("it is watched", () => isWatched(join(repo.root, ".mcp/tools/deep")));
      await until("the rest is not", () => ![join(repo.root, "packages"), ...packages].some(isWatched));
      await client.close();
    });

    const changes = {
      "an edit": [() => repo.save(".mcp/tools/deep/tool_one.ts", toolFile("two")), ["mine", "two"]],
      "a new file": [() => repo.save(".mcp/tools/deep/tool_new.ts", toolFile("new")), ["mine", "new", "two"]],
      "a server in local scope": [async () => {
        saveClaudeServers(box, {}, { projects: { [repo.root]: { mcpServers: { db: mock } } } });
        await box.ok("list-tools");
      }, ["db_facts", "mine", "new", "two"]],
    };
    for (const [name, [change, expected]] of Object.entries(changes)) {
      await t.step(`${name}, made while it was closed`, async () => {
        await untilClosed();
        await change();
        assert.deepEqual(await firstList(), expected);
      });
    }
  },
);
