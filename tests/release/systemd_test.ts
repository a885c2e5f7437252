import assert from "node:assert/strict";
import { join } from "node:path";
import { copyFolder, statOf, writeAtomically } from "../../src/base/files.ts";
import { REPO } from "../support/program.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { isAlive, until } from "../support/wait.ts";
import { exec, output } from "./support.ts";

const AWKWARD = `100%h $HOME \${USER} "O'Neil" \\ ;`;

/** Starts the sandbox's own manager, as a login does. Returns a function that logs out. */
async function logIn(box) {
  const options = { env: box.env, clearEnv: true, stdin: "null" };
  const manager = new Deno.Command(join(import.meta.dirname, "private_systemd.sh"), options).spawn();
  const systemctl = (...args) => exec(box, ["systemctl", "--user", ...args]);
  const logOut = async () => (await systemctl("exit"), await manager.status);
  box.defer(logOut);
  await until(
    "systemd is up",
    async () => /running|degraded/.test((await systemctl("show", "-p", "SystemState")).stdout),
  );
  return logOut;
}

function giveRuntimeFolder(box) {
  // systemctl does not escape this in its bus address, so it cannot have the sandbox's odd name.
  const folder = box.env.XDG_RUNTIME_DIR = Deno.makeTempDirSync();
  box.defer(() => Deno.removeSync(folder, { recursive: true }));
}

sandboxTest("a real systemd runs the daemon", async (box, t) => {
  giveRuntimeFolder(box);
  const logOut = await logIn(box);
  const unit = join(box.userHome, ".config/systemd/user/mcp-discovery.service");
  const show = (name) => output(box, ["systemctl", "--user", "show", "--value", "-p", name, "mcp-discovery"]);
  const untilManaged = () =>
    until("systemd runs the daemon", async () => await show("MainPID") === `${box.daemonPid()}`);
  box.save("tool_a.ts", toolFile("a"));
  const client = await box.connect();
  assert.deepEqual(await client.ids(), ["a"]);

  await t.step("install takes over from the daemon that an agent started, and the agent follows", async () => {
    const agents = box.daemonPid();
    assert.match(
      await box.ok("service", "install"),
      /^Installed mcp-discovery.service: .*\nRunning \(PID: \d+\): 1 tool/,
    );
    assert.equal(await show("MainPID"), `${box.daemonPid()}`);
    assert.equal(await show("UnitFileState"), "enabled");
    assert.ok(!isAlive(agents));
    await client.expectIds(["a", "b"], () => box.save("tool_b.ts", toolFile("b")));
    assert.match(await box.ok("status"), /^Service: mcp-discovery.service \(systemd\), active$/m);
  });

  await t.step("installing or starting again disturbs nothing", async () => {
    const pid = box.daemonPid();
    await box.ok("service", "install");
    assert.match(await box.ok("start"), /^Already running/);
    assert.equal(box.daemonPid(), pid);
  });

  await t.step("after a crash it ends up with systemd again, though an agent revives it first", async () => {
    const pid = box.daemonPid();
    Deno.kill(pid, "SIGKILL");
    await until("there is a new daemon", () => box.daemonPid() !== pid);
    await untilManaged();
    assert.equal(await show("NRestarts"), "1");
    assert.equal(await client.text("a"), "a");
  });

  await t.step("stop is a clean SIGTERM, and start and restart go through systemd", async () => {
    // A daemon gives out its PID before it publishes, and calls are answered from the snapshot meanwhile.
    const segment = await until("this daemon has a segment", () => {
      const name = Deno.readTextFileSync(join(box.home, "run/segment")).trim();
      return Deno.readTextFileSync(`/proc/${box.daemonPid()}/maps`).includes(name) && name;
    });
    assert.equal(await box.ok("stop"), "Stopped");
    assert.deepEqual([await show("ActiveState"), await show("Result")], ["inactive", "success"]);
    assert.match(box.log(), /Stopped: SIGTERM\n$/);
    assert.ok(!statOf(`/dev/shm/${segment}`));
    const { running, service } = await box.json("status");
    assert.deepEqual([running, service], [
      false,
      { manager: "systemd", name: "mcp-discovery.service", file: unit, active: false },
    ]);
    assert.match((await box.run("doctor")).stdout, /mcp-discovery.service is installed, but not active/);
    for (const command of ["start", "restart"]) {
      assert.equal(/^Started \(PID: (\d+)\)/.exec(await box.ok(command))[1], await show("MainPID"));
    }
  });

  await t.step("it starts at the next login", async () => {
    await logOut();
    assert.equal((await box.run("status")).code, 1);
    await logIn(box);
    await untilManaged();
  });

  await t.step("uninstall leaves nothing", async () => {
    assert.match(await box.ok("service", "uninstall"), /^Removed/);
    assert.equal(await show("LoadState"), "not-found");
    assert.equal(await output(box, ["find", join(box.userHome, ".config"), "-name", "mcp-discovery*"]), "");
    assert.equal((await box.run("status")).code, 1);
  });

  await t.step("setup offers it, and teardown removes it", async () => {
    assert.match(await box.ok("setup"), /Have systemd run the daemon/);
    assert.doesNotMatch(await box.ok("setup", "--yes", "--no-service"), /systemd/);
    assert.ok(!statOf(unit));
    await box.ok("setup", "--yes");
    assert.equal(await show("MainPID"), `${box.daemonPid()}`);
    assert.match(await box.ok("setup", "--yes"), /Nothing to do/);
    await box.ok("teardown", "--yes");
    assert.equal(await show("LoadState"), "not-found");
  });

  await t.step("a service that cannot start is not left installed", async () => {
    box.save(`${unit}.d/broken.conf`, "[Service]\nWorkingDirectory=/no/such/folder\n");
    const { code, stderr } = await box.run("service", "install");
    assert.equal(code, 1);
    assert.match(stderr, /^error: `systemctl --user start mcp-discovery.service` failed: /);
    assert.equal(await show("LoadState"), "not-found");
  });
});

sandboxTest("systemd reads every path as it was meant", async (box, t) => {
  giveRuntimeFolder(box);
  await logIn(box);
  for (const name of ["100%h of it", AWKWARD]) {
    await t.step(name, async () => {
      const folder = join(box.root, name);
      // Deno cannot load code from a path with a backslash.
      const dist = join(box.root, `${name.replace("\\", "")} program`);
      const [deno, home] = [join(folder, "deno"), join(folder, "home")];
      copyFolder(join(REPO, "dist"), dist);
      Deno.mkdirSync(folder);
      // By a child, for the reason that `saveProgram` gives.
      await output(box, ["cp", Deno.execPath(), deno]);
      const start = [deno, "run", "-A", "--config", join(dist, "deno.json"), join(dist, "main.js")];
      const env = { PATH: `${folder}:/usr/bin:/bin` };
      const run = (...args) => output(box, [...start, ...args, "--home", home], { env });

      await run("service", "install");
      const { pid, service } = JSON.parse(await run("status", "--json"));
      assert.match(service.name, /^mcp-discovery-[0-9a-f]{8}\.service$/);
      const read = (file) => Deno.readTextFileSync(`/proc/${pid}/${file}`).split("\0").slice(0, -1);
      assert.deepEqual(read("cmdline"), [...start, "start", "--foreground", "--home", home]);
      assert.ok(read("environ").includes(`PATH=${env.PATH}`));
      const verified = await exec(box, ["systemd-analyze", "--user", "verify", service.file]);
      assert.deepEqual(verified, { code: 0, stdout: "", stderr: "" });

      if (name !== AWKWARD) {
        writeAtomically(join(dist, "main.js"), `${Deno.readTextFileSync(join(dist, "main.js"))}// An upgrade.`);
        await until("systemd has started the upgraded program", () => {
          const info = JSON.parse(Deno.readTextFileSync(join(home, "run/daemon.json")));
          return info.foreground && info.pid !== pid;
        });
      }
      await run("service", "uninstall");
    });
  }
});
