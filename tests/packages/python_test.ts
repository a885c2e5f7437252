import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { readArchive } from "../../src/packages/archive.ts";
import { contentsOf } from "../support/packages.ts";
import { Sandbox, sandboxTest } from "../support/sandbox.ts";

const pythonTool = (id, value, preamble) =>
  `${preamble}\nfrom mcp_sdk import mcp_tool\n\n@mcp_tool\ndef ${id}() -> str:\n    """Do it."""\n    return ${value}\n`;

/** A package that uv can install with no network. */
function saveWheel(sandbox) {
  const source = join(sandbox.root, "wheel");
  sandbox.save(join(source, "padding.py"), "WORD = 'padded'\n");
  const info = (name, text) => sandbox.save(join(source, "padding-1.0.dist-info", name), text);
  info("METADATA", "Metadata-Version: 2.1\nName: padding\nVersion: 1.0\n");
  info("WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
  info("RECORD", "");
  const args = ["-m", "zipfile", "-c", "padding-1.0-py3-none-any.whl", "padding.py", "padding-1.0.dist-info"];
  assert.ok(new Deno.Command("python3", { args, cwd: source, clearEnv: true, env: sandbox.env }).outputSync().success);
  return source;
}

sandboxTest("Python tools in a package", async (author, t) => {
  await using user = new Sandbox();
  const wheels = saveWheel(author);
  const uvPath = `PATH="${dirname(Deno.env.get("UV"))}:${author.env.PATH}"\n`;
  const offline = `UV_OFFLINE=1\nUV_FIND_LINKS="${wheels}"\n`;
  async function pack(name, ...files) {
    const paths = files.map((file) => join(author.tools, file));
    const { file } = JSON.parse(
      await author.ok("package", "pack", ...paths, "--name", name, "--version", "1.0.0", "--json"),
    );
    const { manifest } = await readArchive(Deno.readFileSync(file), file);
    return { file, needs: manifest.needs, paths: manifest.files.map(({ path }) => path) };
  }
  author.save(join(author.home, ".env"), `${uvPath}${offline}`);

  await t.step("helpers come along, and the user's modules of the same names stay apart", async () => {
    author.save(
      "text/tool_both.py",
      pythonTool("both", "near.WORD + WORD", "import json, near\nfrom lib.far import WORD"),
    );
    author.save("text/near.py", "WORD = 'near '\n");
    author.save("lib/__init__.py", "");
    author.save("lib/far.py", "WORD = 'far'\n");
    author.save("lib/unused.py", "");
    const { file, paths } = await pack("both", "text/tool_both.py");
    assert.deepEqual(
      paths,
      ["lib/__init__.py", "lib/far.py", "text/near.py", "text/tool_both.py"].map((p) => `tools/${p}`),
    );

    user.save("lib/far.py", "WORD = 'not the package'\n");
    assert.match(await user.ok("package", "install", file, "--yes"), /both "Do it\."\n +rights: unconfined/);
    assert.equal(await user.ok("call", "both"), "near far");
    await user.ok("package", "uninstall", "both");
    assert.deepEqual(Object.keys(contentsOf(user.tools)), ["lib/far.py"]);
  });

  await t.step("a header's dependencies are listed, and installed by uv only after the question", async () => {
    const header = `# /// script\n# dependencies = [\n#   "padding>=1",\n# ]\n# ///\nimport padding`;
    author.save("tool_pad.py", pythonTool("pad", "padding.WORD", header));
    const { file, needs, paths } = await pack("pad", "tool_pad.py");
    assert.deepEqual([needs.python, paths], [["padding>=1"], ["tools/tool_pad.py"]]);

    user.save(join(user.home, ".env"), `PATH="${user.project}"\n`);
    assert.match(
      (await user.run("package", "install", file)).stdout,
      /tools load:\n +padding>=1\nMissing:\n +uv\. Run/,
    );
    user.save(join(user.home, ".env"), `${uvPath}${offline}`);
    assert.doesNotMatch((await user.run("package", "install", file)).stdout, /Missing/);
    assert.ok(!existsSync(join(user.home, "cache", "environments")));
    await user.ok("package", "install", file, "--yes");
    assert.equal(await user.ok("call", "pad"), "padded");
  });

  await t.step("a module that the author happens to have is shown as missing, with none of the file run", async () => {
    const ran = join(user.root, "ran");
    const imports = `open(${
      JSON.stringify(ran)
    }, "w")\nimport padding\ntry:\n    import optional\nexcept ImportError:\n    pass`;
    author.save("tool_bare.py", pythonTool("bare", "padding.WORD", imports));
    author.save(join(author.home, ".env"), `PYTHONPATH="${wheels}"\n`);
    const { file, needs, paths } = await pack("bare", "tool_bare.py");
    assert.deepEqual([needs.python_modules, paths], [["padding"], ["tools/tool_bare.py"]]);
    Deno.removeSync(ran);

    const { missing } = await user.json("package", "install", file);
    assert.deepEqual(missing.map(({ what }) => what), ["the Python package padding"]);
    assert.ok(!existsSync(ran));
  });
});
