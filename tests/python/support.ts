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
