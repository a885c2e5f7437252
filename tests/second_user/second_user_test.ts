// Two ordinary users on one machine. They are spare uids with no account, so this needs root, and Linux's /dev/shm.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { copyFolder } from "../../src/base/files.ts";
import { REPO } from "../support/program.ts";
import { toolFile } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";

const [OWNER, OTHER, SHARED_GROUP] = [61001, 61002, 61003];
const decode = (bytes) => new TextDecoder().decode(bytes);

/** A folder like /tmp, holding a copy of the program that both can run and a home that both can enter. */
class Machine {
  root = Deno.makeTempDirSync({ dir: "/tmp", prefix: "mcp-users-" });
  userHome = join(this.root, "owner");
  home = join(this.userHome, ".mcp");
  tools = join(this.home, "tools");
  cleanups = [];

  constructor() {
    Deno.chmodSync(this.root, 0o1777);
    copyFolder(join(REPO, "dist"), join(this.root, "dist"));
    Deno.copyFileSync(Deno.execPath(), join(this.root, "deno"));
    this.sh(0, "chmod -R a+rX dist deno");
    this.sh(OWNER, "mkdir -m 755 owner");
  }

  command(uid, [program, ...args], gid = uid) {
    const env = { HOME: this.userHome, PATH: "/usr/local/bin:/usr/bin:/bin", DENO_NO_UPDATE_CHECK: "1" };
    // As on Ubuntu, whatever a user makes can be written by their own group.
    const all = ["-c", 'umask 002; exec "$@"', "sh", program, ...args];
    const streams = { stdin: "null", stdout: "piped", stderr: "piped" };
    return new Deno.Command("/bin/sh", { args: all, uid, gid, cwd: this.root, clearEnv: true, env, ...streams });
  }

  try(uid, words, gid) {
    const { success, stdout, stderr } = this.command(uid, words, gid).outputSync();
    return { success, text: decode(stdout) + decode(stderr) };
  }

  sh(uid, script, ...args) {
    const { success, text } = this.try(uid, ["sh", "-ec", script, "sh", ...args]);
    assert(success, text);
  }

  save(uid, path, text) {
    this.sh(uid, 'mkdir -p "$(dirname "$1")"; printf %s "$2" > "$1"', path, text);
    return path;
  }

  program(...args) {
    return [join(this.root, "deno"), "run", "-A", "--config", "dist/deno.json", "dist/main.js", ...args];
  }

  run(...args) {
    return this.try(OWNER, this.program(...args));
  }

  segment(home = this.home) {
    return join("/dev/shm", Deno.readTextFileSync(join(home, "run", "segment")).trim());
  }

  async [Symbol.asyncDispose]() {
    for (const cleanup of this.cleanups.reverse()) await cleanup();
    this.run("stop");
    Deno.removeSync(this.root, { recursive: true });
  }
}

Deno.test("another local user can neither read the list nor get code run", async (t) => {
  assert.equal(Deno.uid(), 0, "This test starts processes as other users, which takes root.");
  await using machine = new Machine();
  const { root, home, tools } = machine;
  const mark = join(root, "mark");
  const planted = toolFile("planted", undefined, `Deno.writeTextFileSync("${mark}", "");`);
  const ids = () =>
    JSON.parse(decode(machine.command(OWNER, machine.program("list-tools", "--json")).outputSync().stdout)).map((
      { id },
    ) => id);
  const expectRefusal = (path, advice) => {
    const { success, text } = machine.run("check");
    assert(!success && text.includes(`${path}: Refused`) && text.includes(advice), text);
    assert(!existsSync(mark));
  };

  await t.step("an ordinary user, with umask 002 and a home under /tmp, is not locked out", () => {
    assert(machine.run("start").success);
    const file = machine.save(OWNER, join(tools, "sub", "tool_mine.ts"), toolFile("mine"));
    machine.save(OWNER, join(home, "config.json"), "{}");
    machine.save(OWNER, join(tools, "tool_confined.ts"), toolFile("confined", undefined, "// @permissions"));
    assert.equal(Deno.statSync(file).mode & 0o777, 0o664);
    assert.deepEqual(machine.run("call", "mine"), { success: true, text: "mine\n" });
    assert.deepEqual(machine.run("call", "confined"), { success: true, text: "confined\n" });
    assert(machine.run("check").success);
  });

  await t.step("the list, the logs and the token cannot be read, even in a home that is open", async () => {
    const server = machine.command(OWNER, machine.program("serve", "--http", "0")).spawn();
    machine.cleanups.push(() => (server.kill(), server.output()));
    await until("there is a token", () => existsSync(join(home, "http_token")));
    for (const mode of [0o700, 0o755]) {
      Deno.chmodSync(home, mode);
      const files = ["cache/catalog.bin", "run/segment", "logs/discovery.log", "logs/calls.log", "http_token"];
      for (const path of [machine.segment(), ...files.map((file) => join(home, file))]) {
        assert(machine.try(OWNER, ["cat", path]).success, path);
        assert.match(machine.try(OTHER, ["cat", path]).text, /Permission denied/, path);
      }
    }
    assert(!machine.try(OTHER, ["touch", join(tools, "tool_theirs.ts")]).success);
    assert(!machine.try(OTHER, ["rm", "-f", machine.segment()]).success);
  });

  await t.step("a segment planted under the name of ours is not believed", () => {
    // A well-formed list that is newer than the real one, and names a file that would pass every other check.
    const decoy = join(machine.userHome, "decoy");
    machine.save(OWNER, join(decoy, "tools", "tool_decoy.ts"), toolFile("decoy"));
    assert(machine.run("start", "--home", decoy).success);
    const list = Deno.readFileSync(machine.segment(decoy));
    machine.run("stop", "--home", decoy);

    // After a logout the segment is gone, and anyone who saw its name in /dev/shm can take it.
    const segment = join("/dev/shm", `mcp_tools_shm_${crypto.getRandomValues(new Uint8Array(8)).toHex()}`);
    Deno.writeFileSync(join(root, "list"), list, { mode: 0o644 });
    machine.sh(OTHER, 'cp list "$1"; chmod 644 "$1"', segment);
    machine.cleanups.push(() => existsSync(segment) && Deno.removeSync(segment));
    const reader = join(machine.userHome, "reader");
    machine.sh(OWNER, 'mkdir -p "$1/run" "$1/logs"; basename "$2" > "$1/run/segment"', reader, segment);
    // With no way to make its lock, no daemon can start and publish over the plant.
    machine.sh(OWNER, 'chmod 500 "$1/run"', reader);
    const listed = () => machine.run("list-tools", "--home", reader).text.includes("id: decoy");
    assert(!listed());
    Deno.chownSync(segment, OWNER, OWNER);
    assert(!listed(), "a segment that others can open was believed");
    Deno.chmodSync(segment, 0o600);
    assert(listed(), "the same bytes must be believed when they are the user's alone, or this proves nothing");
  });

  await t.step("a tools folder that others can write is refused, and so is what they left in it", () => {
    Deno.chmodSync(tools, 0o777);
    const file = machine.save(OTHER, join(tools, "tool_planted.ts"), planted);
    expectRefusal(tools, `chmod go-w ${tools}`);
    assert(!machine.run("call", "mine").success);
    Deno.chmodSync(tools, 0o755);
    expectRefusal(file, `another user (uid ${OTHER})`);
    assert.deepEqual(ids(), ["confined", "mine"]);
    Deno.removeSync(file);
  });

  await t.step("a file that a shared group can write is refused", () => {
    const file = join(tools, "sub", "tool_mine.ts");
    Deno.chownSync(file, OWNER, SHARED_GROUP);
    assert(machine.try(OTHER, ["test", "-w", file], SHARED_GROUP).success);
    expectRefusal(file, `chmod go-w ${file}`);
    Deno.chmodSync(file, 0o644);
    assert(machine.run("call", "mine").success);
  });

  await t.step("a package planted in a folder above is not imported", () => {
    machine.save(OTHER, join(root, "node_modules/left-pad/package.json"), "{}");
    machine.save(OTHER, join(root, "node_modules/left-pad/index.js"), `require("fs").writeFileSync("${mark}", "");`);
    const file = machine.save(OWNER, join(tools, "tool_pads.ts"), toolFile("pads", undefined, 'import "left-pad";'));
    expectRefusal(join(root, "node_modules"), "another user");
    Deno.removeSync(file);
  });

  await t.step("nor is a Python helper, or a virtual environment, that is another user's", () => {
    const helper = machine.save(0, join(tools, "helper.py"), `open("${mark}", "w")`);
    Deno.chownSync(helper, OTHER, OTHER);
    machine.save(OWNER, join(tools, "tool_snake.py"), "import helper\n");
    expectRefusal(helper, "another user");

    const python = machine.save(OTHER, join(root, "venv/bin/python"), `#!/bin/sh\ntouch ${mark}\n`);
    machine.sh(OTHER, 'chmod +x "$1"; echo "home = /usr/bin" > venv/pyvenv.cfg', python);
    Deno.symlinkSync(join(root, "venv"), join(tools, ".venv"));
    expectRefusal(join(root, "venv"), "another user");
  });

  await t.step("a home that another user made first is refused", () => {
    machine.save(OTHER, join(root, "taken/tools/tool_planted.ts"), planted);
    machine.sh(OTHER, "chmod -R a+rwX taken");
    const { success, text } = machine.run("call", "planted", "--home", join(root, "taken"));
    assert(!success && text.includes("belongs to another user"), text);
    assert(!existsSync(mark));
  });
});
