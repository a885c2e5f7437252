import { join } from "node:path";
import { BASIC_PATH, REPO } from "../support/program.ts";

/** Where install.sh puts things. */
export const TOOLS = join(REPO, ".tools", "python");
export const AGES = ["oldest", "newest"];
export const UV_FOLDER = join(TOOLS, "uv", "bin");

/** A bare Python: no package that a tool could lean on. */
export function pythonOf(age) {
  return join(TOOLS, age, "bin", "python3");
}

export function usePython(box, age, ...moreFolders) {
  box.env.PATH = [join(TOOLS, age, "bin"), ...moreFolders, BASIC_PATH].join(":");
}

/** The text of a file with one tool. */
export function pythonTool(id, body, preamble = "") {
  return `${preamble}\nfrom mcp_sdk import ToolContext, mcp_tool\n@mcp_tool\ndef ${id}(context: ToolContext):\n    ${body}\n`;
}

export async function run(command, ...args) {
  const { success, stdout, stderr } = await new Deno.Command(command, { args, clearEnv: true }).output();
  if (!success) throw new Error(`${command} failed: ${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout).trim();
}

/** Gives the sandbox's tools a .venv with FastMCP and the official SDK. */
export function haveFrameworks(box) {
  Deno.mkdirSync(box.tools, { recursive: true, mode: 0o700 });
  Deno.symlinkSync(join(TOOLS, "newest-venv"), join(box.tools, ".venv"));
}

/** For a terminal: types the keys once, when the cue has been shown. */
export function typing(cue, keys) {
  let hasTyped = false;
  return (screen, type) => screen.includes(cue) && !hasTyped && (hasTyped = true, type(keys));
}
