import { toolFile } from "../../support/sandbox.ts";

const indent = (code) => code.replace(/^/gm, "    ");

/** How to write a file with one tool, in each language. */
export const TYPESCRIPT = {
  name: "TypeScript",
  ending: "ts",
  tool: (id, body, { preamble = "", timeout } = {}) =>
    toolFile(id, body, preamble).replace("@mcpTool", timeout ? `\n * @timeout ${timeout}\n * @mcpTool` : "@mcpTool"),
  helper: (value) => `export const part = ${value};\n`,
  importHelper: `import { part } from "./helper.ts";`,
  /** Statements that write the host's PID to a file, and that wait until a file exists. */
  announce: (path) => `Deno.writeTextFileSync(${JSON.stringify(path)}, String(Deno.pid));`,
  awaitFile: (path) =>
    `while (!await Deno.stat(${JSON.stringify(path)}).catch(() => false)) await new Promise((r) => setTimeout(r, 20));`,
  /** Uses no CPU, and is as deaf to cancellation as a loop that spins. */
  block: "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);",
  spin: "for (;;);",
  launch: (...command) => `new Deno.Command("${command[0]}", { args: ${JSON.stringify(command.slice(1))} }).spawn();`,
};

export const PYTHON = {
  name: "Python",
  ending: "py",
  tool: (id, body, { preamble = "", timeout } = {}) =>
    `import os, subprocess, sys, time\nfrom mcp_sdk import ToolContext, mcp_tool\n${preamble}\n` +
    `@mcp_tool(id="${id}"${timeout ? `, timeout=${timeout}` : ""})\ndef run(context: ToolContext):\n${indent(body)}\n`,
  helper: (value) => `part = ${value}\n`,
  importHelper: "from helper import part",
  announce: (path) => `with open(${JSON.stringify(path)}, "w") as file: file.write(str(os.getpid()))`,
  awaitFile: (path) => `while not os.path.exists(${JSON.stringify(path)}): time.sleep(0.02)`,
  block: "time.sleep(1000)",
  spin: "while True: pass",
  launch: (...command) => `subprocess.Popen(${JSON.stringify(command)})`,
};

export const LANGUAGES = [TYPESCRIPT, PYTHON];
