import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { findExecutable } from "../../src/base/executables.ts";
import { statOf } from "../../src/base/files.ts";
import { VERSION } from "../../src/base/version.ts";
import { REPO } from "../support/program.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { isAlive, until } from "../support/wait.ts";
import { exec, expectMainJob, output } from "./support.ts";

/** How this machine reaches its registry. */
const REGISTRY_ACCESS = Object.fromEntries(
  Object.entries(Deno.env.toObject()).filter(([name]) =>
    /^(npm_config_(registry|cafile)|node_extra_ca_certs|ssl_cert_\w+|deno_(cert|tls_ca_store)|\w+_proxy)$/i.test(name)
  ),
);

/** A user who has Node and git, and no Deno. */
function withoutDeno(box) {
  const bin = join(box.root, "bin");
  Deno.mkdirSync(bin);
  for (const name of ["node", "npm", "npx", "git", "sh", "sed", "basename", "uname"]) {
    Deno.symlinkSync(findExecutable(name, Deno.env.get("PATH")), join(bin, name));
  }
  box.env = { HOME: box.userHome, PATH: bin };
}

/** A git repository of the files as they are now, committed or not. */
async function copyOfProject(box) {
  const copy = Deno.realPathSync(Deno.makeTempDirSync());
  box.defer(() => Deno.removeSync(copy, { recursive: true }));
  const files = await output(box, ["git", "-c", "safe.directory=*", "ls-files", "-zco", "--exclude-standard"], {
    cwd: REPO,
  });
  for (const file of files.split("\0").filter((file) => statOf(join(REPO, file))?.isFile)) {
    Deno.mkdirSync(dirname(join(copy, file)), { recursive: true });
    Deno.copyFileSync(join(REPO, file), join(copy, file));
  }
  for (const args of [["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "test"]]) {
    await output(box, ["git", ...args], { cwd: copy });
  }
  return copy;
}

sandboxTest("the npm package works for a user who has no Deno", async (box, t) => {
  withoutDeno(box);
  const project = await copyOfProject(box);
  const gitUrl = `git+${pathToFileURL(project)}`;
  const online = { env: { ...REGISTRY_ACCESS, npm_config_audit: "false", npm_config_prefer_offline: "true" } };
  const prefixOf = (name) => join(box.root, name);
  const install = (name, ...args) => ["npm", "install", "--global", "--prefix", prefixOf(name), ...args];
  const tarball = join(project, `mcp-discovery-${VERSION}.tgz`);

  /** Gives the entry that agents get. */
  async function expectWorking(name) {
    const bin = (command) => join(prefixOf(name), "bin", command);
    assert.equal(await output(box, [bin("mcp-discovery"), "--version"]), `mcp-discovery ${VERSION}`);
    assert.match(await output(box, [bin("mcp-publish"), "--help"]), /^Usage: mcp-discovery package /);
    assert.equal((await exec(box, [bin("mcp-discovery"), "statsu"])).code, 2);
    const entry = JSON.parse(await output(box, [bin("mcp-discovery"), "connect", "--print"]));
    assert.ok(entry.command.startsWith(prefixOf(name)), entry.command);
    assert.match(await output(box, [entry.command, "--version"], { env: { PATH: "" } }), /^deno 2/);
    await expectMainJob(box, entry, { PATH: "" });
    await output(box, [bin("mcp-discovery"), "stop"]);
    return entry;
  }

  await t.step("from a git URL", async () => {
    await output(box, install("git", "--install-links", gitUrl), online);
    await expectWorking("git");
  });

  await t.step("but not by the form that npm gets wrong", async () => {
    const { code, stderr } = await exec(box, install("broken", gitUrl), online);
    assert.notEqual(code, 0);
    assert.match(stderr, /npm install -g --install-links URL/);
  });

  await t.step("npm pack holds the built program and nothing else", async () => {
    // Under `npx --package GIT_URL` the build inherits this, and must not take it for its own package.
    const env = { ...online.env, npm_config_package: join(box.root, "absent.tgz") };
    const [{ files }] = JSON.parse(await output(box, ["npm", "pack", "--json"], { env, cwd: project }));
    const tops = new Set(files.map(({ path }) => path.split("/")[0]));
    assert.deepEqual([...tops].sort(), ["LICENSE", "README.md", "dist", "npm", "package.json"]);
  });

  await t.step("from the tarball, with no install scripts", async () => {
    await output(box, install("packed", "--ignore-scripts", tarball), online);
    await expectWorking("packed");
  });

  await t.step("a signal to the launcher reaches the daemon", async () => {
    const options = { args: ["start", "--foreground"], env: box.env, clearEnv: true, stdout: "null" };
    const launcher = new Deno.Command(join(prefixOf("packed"), "bin/mcp-discovery"), options).spawn();
    const pid = await until("the daemon runs", () => box.daemonPid());
    launcher.kill("SIGTERM");
    assert.equal((await launcher.status).code, 0);
    assert.ok(!isAlive(pid));
  });

  await t.step("through npx, agents get a copy that outlasts its cache and follows upgrades", async () => {
    const npx = (...args) => output(box, ["npx", "--yes", "--package", tarball, "mcp-discovery", ...args], online);
    const kept = join(box.home, "program");
    const config = box.save(join(box.userHome, ".cursor/mcp.json"), "{}");
    const entry = () => JSON.parse(Deno.readTextFileSync(config)).mcpServers["mcp-discovery"];
    await npx("setup", "--yes");
    const first = entry();
    assert.equal(first.command, join(kept, "deno"));

    box.save(join(kept, "dist/build"), "an older build");
    box.save(join(kept, "dist/main.js"), "Deno.exit(1);");
    await npx("setup", "--yes");
    assert.deepEqual(entry(), first);

    Deno.removeSync(join(box.userHome, ".npm/_npx"), { recursive: true });
    await expectMainJob(box, first);
    assert.doesNotMatch(Deno.readTextFileSync(join(box.home, "state.json")), /_npx/);
    await output(box, [first.command, ...first.args.slice(0, first.args.indexOf("serve")), "teardown", "--yes"]);
    assert.ok(!statOf(kept));
  });
});
