import assert from "node:assert/strict";
import { join } from "node:path";
import { describeScript } from "../../src/runtimes/scripts/describe.ts";

function describe(text) {
  const folder = Deno.makeTempDirSync();
  try {
    Deno.writeTextFileSync(join(folder, "tool_todo.sh"), text);
    return describeScript(join(folder, "tool_todo.sh"));
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

Deno.test("a script's comment is its signature", () => {
  const { tools: [{ options, binding, line }] } = describe(`#! /usr/bin/env bash
# A licence.

# shellcheck disable=SC2154
# List what is under src/*/
# @param folder： 目录
#@param {integer} [most=50] How many.
# @param {"new" | "old"} [order=old]
# @readOnly @mcpTool
`);
  assert.deepEqual(options, {
    id: "todo",
    readOnly: true,
    description: "List what is under src/*/",
    input: {
      type: "object",
      properties: {
        folder: { type: "string", description: "目录" },
        most: { type: "integer", description: "How many.", default: 50 },
        order: { type: "string", enum: ["new", "old"], default: "old" },
      },
      required: ["folder"],
    },
  });
  assert.deepEqual([binding.interpreter, line], [["/usr/bin/env", "bash"], 9]);
});

Deno.test("no argument can be a variable that steers programs", () => {
  const names = ["PATH", "LD_PRELOAD", "BASH_ENV", "ENV", "IFS", "_JAVA_OPTIONS", "https_proxy", "npm_config_x", "a-b"];
  for (const [shell, name] of [...names.map((name) => ["sh", name]), ["zsh", "path"]]) {
    const { tools, problems } = describe(`#!/bin/${shell}\n# @param ${name}\n# @mcpTool\n`);
    assert.deepEqual([tools, problems[0].line], [[], 2]);
    assert.ok(problems[0].message.includes(`"${name}"`));
  }
  assert.equal(describe("# @param path\n# @mcpTool\n").tools.length, 1);
});

Deno.test("each mistake in a script is named, with its line", () => {
  const mistakes = [
    ["#!/bin/sh\r\n# @mcpTool\r\n", 1, /CRLF/],
    ["\ufeff#!/bin/sh\n# @mcpTool\n", 1, /byte order mark/],
    ["\n#!/bin/bash\n# @mcpTool\n", 2, /which program/],
    ["# One.\necho\n# @mcpTool\n", 3, /first comment/],
    ["# One.\n# @mcp_tool\n", 2, /not the tag/],
    ["# @mcpTool\n# @param {integer} [n=many]\n", 2, /default of n/],
    ["# @mcpTool\n# @timeout soon\n", 2, /seconds/],
    ["# @permissions none\n\n# @mcpTool\n", 1, /cannot be confined/],
    ["echo\n", 1, /defines no tool/],
  ];
  for (const [text, line, message] of mistakes) {
    const { tools, problems: [problem] } = describe(text);
    assert.match(problem.message, message);
    assert.deepEqual([tools, problem.line], [[], line], text);
  }
});

Deno.test("a script that expects its arguments in $1 is warned, and other uses of $1 are not", () => {
  const warned = (code) => {
    const { tools, problems } = describe(`# Not $1.\n# @param folder\n# @mcpTool\n${code}\n`);
    assert.equal(tools.length, 1);
    return problems.map(({ line, severity }) => `${severity} ${line}`);
  };
  for (const code of ['du -sh "$1"', 'folder="${1:-.}"\nls "$folder"', 'FOLDER=$1\nls "$FOLDER"']) {
    assert.deepEqual(warned(code), ["warning 4"], code);
  }
  for (
    const code of [
      "./helper | awk '{print $1}'",
      'say() { echo "$1"; }',
      'f() {\n  folder=$1\n}\nf "$folder"',
      'set -- "$folder"\nfolder=$1',
    ]
  ) {
    assert.deepEqual(warned(code), [], code);
  }
});
