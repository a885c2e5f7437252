import assert from "node:assert/strict";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { unpackTar } from "modern-tar";
import { skillFile } from "../support/packages.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

const PROJECT = {
  "tool_greet.ts": `// @permissions read=~/Notes
import { greeting } from "./lib/words.ts";
import type { Person } from "./lib/types";
import pad from "pad";
/** Greet someone. @mcpTool */
export function greet(person: Person): string { return pad(greeting + person.name); }\n`,
  "lib/words.ts": `import words from "./words.json" with { type: "json" };\nexport const { greeting } = words;\n`,
  "lib/words.json": `{ "greeting": "Hello, " }`,
  "lib/types.ts": "export interface Person { name: string }\n",
  "lib/unused.ts": "",
  "node_modules/pad/package.json": `{ "name": "pad", "version": "1.2.3", "type": "module" }`,
  "node_modules/pad/index.js": "export default (text) => ` ${text} `;",
  "data.csv": "a,b\n",
  ".env": "TOKEN=hunter2\n",
  "greeting/SKILL.md": skillFile("greeting"),
  "greeting/scripts/wave.sh": "#!/bin/sh\n",
  "greeting/.env": "TOKEN=hunter2\n",
};

sandboxTest("pack", async (sandbox, t) => {
  const save = (folder, files) => {
    for (const [path, text] of files) sandbox.save(join(sandbox.root, folder, path), text);
    return join(sandbox.root, folder);
  };
  const pack = (cwd, ...files) =>
    sandbox.run("package", "pack", ...files, "--name", "kit", "--version", "1.0.0", { cwd });
  const archiveIn = (folder) => Deno.readFileSync(join(folder, "kit-1.0.0.mcp.tgz"));
  const first = save("first", Object.entries(PROJECT));
  Deno.chmodSync(join(first, "greeting/scripts/wave.sh"), 0o755);

  await t.step("names what it leaves in a folder of tools", async () => {
    const { stderr } = await pack(save("whole", Object.entries(PROJECT)), ".", "greeting");
    assert.match(stderr, /^Left out [^,]*data\.csv, [^,]*unused\.ts\. Name any that a tool reads\.$/m);
  });

  await t.step("takes the tools, their helpers, named files and skills, and no .env", async () => {
    const { stdout, stderr } = await pack(first, "tool_greet.ts", "data.csv", "greeting");
    assert.match(stdout, /Packed 1 tool and 1 skill into kit-1\.0\.0\.mcp\.tgz/, stderr);
    assert.match(stderr, /Left out .*greeting.\.env/);
    const tar = gunzipSync(archiveIn(first));
    assert.ok(!tar.includes("hunter2") && !tar.includes(sandbox.root));
    const entries = await unpackTar(tar);
    assert.deepEqual(entries.map(({ header }) => `${header.mode.toString(8)} ${header.name}`), [
      "644 manifest.json",
      "644 skills/greeting/SKILL.md",
      "755 skills/greeting/scripts/wave.sh",
      "644 tools/data.csv",
      "644 tools/lib/types.ts",
      "644 tools/lib/words.json",
      "644 tools/lib/words.ts",
      "644 tools/tool_greet.ts",
    ]);
    const { files, ...manifest } = JSON.parse(new TextDecoder().decode(entries[0].data));
    assert.deepEqual(files[2], {
      path: "tools/data.csv",
      sha256: (new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode("a,b\n")))).toHex(),
    });
    assert.deepEqual(manifest, {
      format: 1,
      name: "kit",
      version: "1.0.0",
      tools: [{
        id: "greet",
        name: "greet",
        description: "Greet someone.",
        file: "tools/tool_greet.ts",
        input_schema: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
        output_schema: { type: "string" },
        permissions: { read: ["~/Notes"] },
      }],
      skills: ["greeting"],
      needs: { npm: { pad: "^1.2.3" }, downloads: [], python: [], python_modules: [] },
    });
  });

  await t.step("gives the same bytes in another folder, order, time and umask", async () => {
    const second = save("sécond copy", Object.entries(PROJECT).reverse());
    Deno.chmodSync(join(second, "greeting/scripts/wave.sh"), 0o700);
    Deno.chmodSync(join(second, "data.csv"), 0o600);
    Deno.utimeSync(join(second, "tool_greet.ts"), 1e9, 1e9);
    assert.equal((await pack(second, "greeting/SKILL.md", "data.csv", ".", "tool_greet.ts")).code, 0);
    assert.deepEqual(archiveIn(second), archiveIn(first));
  });

  await t.step("refuses, and writes nothing", async () => {
    const folder = save(
      "bad",
      Object.entries({
        ".env": "TOKEN=hunter2\n",
        "tool_fine.ts": toolFile("fine"),
        "tool_twin.ts": toolFile("fine"),
        "tool_broken.ts": "\nexport function (",
        "tool_secret.ts": toolFile("secret", "return env;", `import env from "./.env" with { type: "text" };`),
        "tool_fixed.ts": toolFile("fixed", "", `import "${join(sandbox.root, "bad", "helper.ts")}";`),
        "helper.ts": "",
        "vague/SKILL.md": "No frontmatter.",
        "leaky/SKILL.md": skillFile("leaky"),
      }),
    );
    Deno.symlinkSync(".env", join(folder, "settings.txt"));
    Deno.symlinkSync("../helper.ts", join(folder, "leaky", "helper.ts"));
    const cases = [
      [
        ["tool_fine.ts", "tool_twin.ts", "tool_broken.ts"],
        /tool_broken\.ts:2:\d+: Syntax error[^]*"fine" is already used/,
      ],
      [["tool_secret.ts"], /\.env is hidden or may hold secrets, and is never packed/],
      [["tool_fine.ts", "settings.txt"], /\.env is hidden or may hold secrets/],
      [["tool_fixed.ts"], /tool_fixed\.ts: This file imports .*helper\.ts, which is outside the package/],
      [["vague"], /SKILL\.md:1: This skill does not begin with frontmatter/],
      [["leaky"], /helper\.ts is a link/],
      [["helper.ts"], /nothing to pack/],
    ];
    for (const [files, pattern] of cases) {
      const { code, stderr } = await pack(folder, ...files);
      assert.match(stderr, pattern);
      assert.equal(code, 1);
    }
    assert.throws(() => archiveIn(folder), Deno.errors.NotFound);
    const { code, stderr } = await sandbox.run("package", "pack", "x", "--name", "kit", "--version", "1.0");
    assert.match(stderr, /"1\.0" is not a version/);
    assert.equal(code, 2);
  });
});
