import assert from "node:assert/strict";
import { homedir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { decodeText } from "../../src/base/files.ts";
import { ProblemError } from "../../src/base/problem.ts";
import { describeRights, formatGrant } from "../../src/trust/permissions.ts";
import { permissionsOf } from "../../src/runtimes/deno/confinement/declaration.ts";
import { Module } from "../../src/runtimes/deno/syntax.ts";

const CODE = "\nexport const a = 1;\n";
const read = (text) => permissionsOf(new Module("tool_a.ts", decodeText(new TextEncoder().encode(text))));
const granted = (text) => Object.fromEntries(Object.entries(read(text)).filter(([, values]) => values.length > 0));

Deno.test("a declaration means the same however it is saved", () => {
  const grants = 'read=~/Documents,"~/My Nötes, 日本" net=api.example.com env=TOKEN';
  for (
    const header of [
      `// @permissions ${grants}`,
      `\ufeff// @permissions ${grants}\r`,
      `#!/usr/bin/env deno\n// Copyright a@permissions.example\n\n//@Permissions:\t${grants}  `,
      `/* @permissions ${grants} */`,
      `/**\r\n * About this file.\r\n * @permissions ${grants}\r\n */`,
      `// @permissions read=~/Documents env=TOKEN\n// @permissions READ='~/My Nötes, 日本' net=api.example.com env=TOKEN`,
    ]
  ) {
    const expected = { read: ["~/Documents", "~/My Nötes, 日本"], net: ["api.example.com"], env: ["TOKEN"] };
    assert.deepEqual(granted(header + CODE), expected, header);
  }
  assert.deepEqual(granted(`// @permissions${CODE}`), {});
  assert.deepEqual(granted(`// @permissions none${CODE}`), {});
  assert.deepEqual(granted(`// @permissions net read=* call=git_*${CODE}`), {
    net: ["*"],
    read: ["*"],
    call: ["git_*"],
  });
});

Deno.test("text that only mentions permissions declares nothing", () => {
  for (
    const text of [
      "const template = `\n// @permissions read=/\n`;",
      `// Permissions are checked by the server.${CODE}`,
      `// Add \`@permissions\` to confine this.${CODE}`,
      `/** @param permissions The mode.\n * @param read = whether to read\n * @returns none\n */${CODE}`,
    ]
  ) assert.equal(read(text), undefined, text);
});

Deno.test("a faulty declaration is a problem at its place, never full rights", () => {
  for (
    const [text, place, message] of [
      ["// @permission read=/a", "1:4", /misspelt/],
      ["// @permisions", "1:4", /misspelt/],
      ["// @ permissions read=/a", "1:4", /misspelt/],
      ["// @perms net", "1:4", /misspelt/],
      ["// @allow read=/a", "1:4", /misspelt/],
      ["// @permissionsread=/a", "1:4", /misspelt/],
      ["// permissions: read=/a", "1:4", /misspelt/],
      ['import "node:fs";\n// @permissions read=/a', "2:4", /before the file's code/],
      ["let b;\n/** Does it. @mcpTool @permissions net */", "2:23", /before the file's code/],
      ["// @permissions raed=/a", "1:17", /Did you mean "read"/],
      ["// @permissions --allow-net", "1:17", /Did you mean "net"/],
      ["// @permissions read = /a", "1:22", /"=" is not a permission/],
      ["// @permissions read=~/My Notes", "1:27", /"Notes" is not a permission/],
      ["// @permissions read=", "1:22", /missing/],
      ["// @permissions read=/a, /b", "1:25", /missing/],
      ['// @permissions read="/a b', "1:22", /quotes/],
      ["// @permissions read=“/a”", "1:22", /quotes/],
      ["// @permissions read=$HOME/a", "1:22", /cannot take/],
      ["// @permissions write=~/a/*.txt", "1:23", /cannot take/],
      ["// @permissions net=https://example.com", "1:21", /cannot take/],
      ["// @permissions net=exämple.com", "1:21", /cannot take/],
      ["// @permissions sys=inspector", "1:21", /cannot take/],
    ]
  ) {
    assert.throws(() => read(text + CODE), ({ problem }) => {
      assert.match(problem.message, message, text);
      assert.equal(`${problem.line}:${problem.column}`, place, text);
      return true;
    }, text);
  }
});

Deno.test("whatever follows the tag, the file is confined or refused", () => {
  const piece = fc.oneof(fc.constantFrom("read", "net", "=", ",", '"', "'", " ", "*", "~/a"), fc.string());
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      try {
        return read(`// @permissions${pieces.join("")}${CODE}`) !== undefined;
      } catch (error) {
        return error instanceof ProblemError;
      }
    }),
    { seed: 6, numRuns: 500 },
  );
});

Deno.test("a grant reads back as it is worded", () => {
  const paths = ["/a b", "/a,b", '/say "hi"', "/it's", "C:\\Users\\me"];
  assert.deepEqual(read(`// @permissions ${formatGrant("read", paths)}${CODE}`).read, paths);
});

Deno.test("rights that lead to all others count as unconfined", () => {
  const folder = Deno.realPathSync(Deno.makeTempDirSync());
  Deno.mkdirSync(join(folder, "tools"));
  Deno.symlinkSync(join(folder, "tools"), join(folder, "link"));
  const guarded = [join(homedir(), "product"), join(folder, "tools")];
  const rights = (grants) => describeRights(read(`// @permissions ${grants}${CODE}`), guarded);
  try {
    for (const grants of ["run=git", "ffi", "write", "write=~", "write=~/product/a", `write="${folder}/link/new"`]) {
      assert.equal(rights(grants).confined, false, grants);
    }
    for (const grants of ["", "read net env sys", "write=~/products", "write=."]) {
      assert(rights(grants).confined, grants);
    }
    assert.equal(rights("net=a.example read=~/a").summary, "confined: read=~/a net=a.example");
    assert.equal(rights("write=~/a/..").summary, "unconfined, as it can write to ~/product: write=~/a/..");
    assert.equal(describeRights(undefined, guarded).confined, false);
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
});
