import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { TARGETS } from "../../scripts/release/binary.ts";
import { REPO } from "../support/program.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { exec, output } from "./support.ts";

const SCRIPT = join(REPO, "scripts", "install.sh");

/** A release on loopback. Each of its binaries is a script that prints its own name and its arguments. */
function serveRelease(box) {
  const files = new Map();
  function publish(version, body = (name) => `echo ${name} ${version} "$@"`) {
    for (const name of Object.values(TARGETS)) files.set(name, `#!/bin/sh\n${body(name)}\n`);
    const sum = (name) => `${createHash("sha256").update(files.get(name)).digest("hex")}  ${name}\n`;
    files.set("SHA256SUMS", Object.values(TARGETS).map(sum).join(""));
  }
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const file = files.get(new URL(url).pathname.replace("/v1/", ""));
    return new Response(file, { status: file ? 200 : 404 });
  });
  box.defer(() => server.shutdown());
  return { files, publish, url: `http://127.0.0.1:${server.addr.port}/v1/` };
}

sandboxTest("the install script", async (box, t) => {
  const { files, publish, url } = serveRelease(box);
  const folder = join(box.userHome, ".local", "bin");
  const fakes = join(box.root, "fakes");
  const fake = (name, body) => box.saveScript(join(fakes, name), body);
  const poseAs = (system, processor) => fake("uname", `[ "$1" = -s ] && echo ${system} || echo ${processor}`);
  const install = (...args) => exec(box, ["/bin/sh", SCRIPT, ...args], { env: { PATH: `${fakes}:/usr/bin:/bin` } });
  const installed = () => output(box, [join(folder, "mcp-discovery")]);
  const names = (path) => [...Deno.readDirSync(path)].map(({ name }) => name).sort();
  publish(1);

  await t.step("picks each platform's binary", async () => {
    const cases = [
      ["Linux", "aarch64", "linux-arm64"],
      ["Darwin", "x86_64", "macos-x64"],
      ["Darwin", "arm64", "macos-arm64"],
      ["MINGW64_NT-10.0", "x86_64", "windows-x64.exe"],
      ["Linux", "x86_64", "linux-x64"],
    ];
    for (const [system, processor, name] of cases) {
      poseAs(system, processor);
      const { stdout } = await install("--from", url, "--to", join(box.root, name));
      assert.match(stdout, new RegExp(`^Installed mcp-discovery-${name} 1 `));
    }
    assert.deepEqual(names(join(box.root, "windows-x64.exe")), ["mcp-discovery.exe", "mcp-publish", "mcp-publish.cmd"]);
  });

  await t.step("installs both commands in the home folder, and upgrades them", async () => {
    assert.match((await install("--from", url)).stdout, /Add .*\.local\/bin to your PATH/);
    assert.equal(await output(box, [join(folder, "mcp-publish"), "a  b"]), "mcp-discovery-linux-x64 1 package a  b");
    publish(2);
    await install("--from", url);
    assert.equal(await installed(), "mcp-discovery-linux-x64 2");
  });

  const refusals = [
    ["a changed binary", () => files.set("mcp-discovery-linux-x64", "#!/bin/sh\n"), /has the checksum \w{64}, not/],
    ["a binary with no checksum", () => files.set("SHA256SUMS", "\n"), /does not list mcp-discovery-linux-x64/],
    ["a missing binary", () => files.delete("mcp-discovery-linux-x64"), /Cannot download .*linux-x64/],
    ["a binary that cannot run", () => publish(3, () => "exit 1"), /does not run on this machine/],
    ["an unknown processor", () => poseAs("Linux", "riscv64"), /no binary for the riscv64/],
    ["an unknown system", () => poseAs("FreeBSD", "amd64"), /no binary for FreeBSD/],
    ["musl", () => (poseAs("Linux", "x86_64"), fake("ldd", "echo musl libc >&2; exit 1")), /needs glibc/],
  ];
  for (const [name, spoil, message] of refusals) {
    await t.step(`refuses ${name}, and keeps what is installed`, async () => {
      publish(3);
      spoil();
      const { code, stderr } = await install("--from", url);
      assert.equal(code, 1);
      assert.match(stderr, message);
      assert.equal(await installed(), "mcp-discovery-linux-x64 2");
      assert.deepEqual(names(folder), ["mcp-discovery", "mcp-publish"]);
    });
  }

  await t.step("has no address of its own, and takes plain HTTP only from loopback", async () => {
    // Should a check ever let one through, this is what it would reach.
    fake("curl", "exit 99");
    for (const args of [[], ["--from"], ["--form", url], ["--from", "http://127.0.0.1.invalid/v1"]]) {
      assert.equal((await install(...args)).code, 2, String(args));
    }
  });
});
