// Neither launchd nor the task scheduler runs here. Python's parsers read their files, and a script that keeps
// launchctl's rules takes its place.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Home } from "../../src/home/home.ts";
import { launchd } from "../../src/service/launchd.ts";
import { renderTask, taskScheduler } from "../../src/service/task_scheduler.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { output } from "./support.ts";

function managerIn(box, variables = {}) {
  for (const [name, value] of Object.entries({ HOME: box.userHome, ...variables })) {
    const before = Deno.env.get(name);
    box.defer(() => before === undefined ? Deno.env.delete(name) : Deno.env.set(name, before));
    Deno.env.set(name, value);
  }
  return launchd(new Home(box.home));
}

sandboxTest("the launchd agent is a plist that keeps every path as it is", async (box) => {
  const manager = managerIn(box);
  const awkward = `/Users/zoë/100% <a> &amp; "b" 'c' $HOME ]]>`;
  const job = { command: `${awkward}/mcp-discovery`, args: ["start", "--home", awkward], searchPath: awkward };
  const file = box.save(manager.file, manager.render(job));
  const read = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
  assert.deepEqual(JSON.parse(await output(box, ["python3", "-c", read, file])), {
    Label: manager.name,
    ProgramArguments: [job.command, ...job.args],
    EnvironmentVariables: { PATH: awkward, DENO_NO_UPDATE_CHECK: "1" },
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
    ProcessType: "Interactive",
  });
  assert.equal(file, join(box.userHome, "Library/LaunchAgents", `${manager.name}.plist`));
});

sandboxTest("the logon task is XML in UTF-16 that keeps every path as it is", async (box) => {
  const command = "C:\\Users\\Zoë & <co>\\100% mine\\mcp-discovery.exe";
  const bytes = taskScheduler(new Home(box.home)).encode(
    renderTask("S-1-5-21-7", { command, args: ["start", "a & b"] }),
  );
  const read = `import json, sys, xml.etree.ElementTree as tree
print(json.dumps([tree.parse(sys.argv[1]).findtext(".//{*}" + name) for name in sys.argv[2:]]))`;
  const names = ["LogonTrigger/{*}UserId", "Command", "Arguments"];
  const texts = JSON.parse(await output(box, ["python3", "-c", read, box.save("task.xml", bytes), ...names]));
  assert.deepEqual(texts, ["S-1-5-21-7", `"${command}"`, 'start "a & b"']);
});

const LAUNCHCTL = `#!/bin/sh
cd "$HOME"
case $1 in
  bootstrap) [ -e loaded ] && exit 5; rm draining 2>/dev/null && exit 5; touch loaded ;;
  bootout) rm loaded 2>/dev/null || exit 3; touch draining ;;
  kickstart) [ -e loaded ] || exit 113 ;;
  print) [ -e loaded ] || exit 113; printf '\\tstate = running\\n\\tpid = 12\\n' ;;
esac
`;

sandboxTest("a restart waits out the time for which launchd still refuses the label", async (box) => {
  const bin = join(box.root, "bin");
  box.saveProgram(join(bin, "launchctl"), LAUNCHCTL);
  const manager = managerIn(box, { PATH: `${bin}:${Deno.env.get("PATH")}` });
  for (const verb of ["stop", "start", "start", "stop", "start"]) {
    await manager[verb]();
    assert.equal(await manager.isActive(), verb === "start");
  }
});
