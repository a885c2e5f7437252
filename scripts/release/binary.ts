import { decodeText } from "../../src/base/files.ts";

/** The name of each release file, by Deno's name for its platform. scripts/install.sh knows them too. */
export const TARGETS: Record<string, string> = {
  "x86_64-unknown-linux-gnu": "mcp-discovery-linux-x64",
  "aarch64-unknown-linux-gnu": "mcp-discovery-linux-arm64",
  "x86_64-apple-darwin": "mcp-discovery-macos-x64",
  "aarch64-apple-darwin": "mcp-discovery-macos-arm64",
  "x86_64-pc-windows-msvc": "mcp-discovery-windows-x64.exe",
};

const FLAGS = [
  "--allow-all",
  "--config=deno.json",
  // Left to itself, Deno would embed no lazily imported code, no `mcp_sdk` and none of the files that are not code.
  "--include=.",
  // The sources were checked before they were bundled.
  "--no-check",
  // Deno would keep V8's bytecode under a fixed name in the temporary folder, where another user could plant it.
  "--no-code-cache",
];

/** Compiles staged files. Deno downloads the target's base runtime, unless DENORT_BIN in `env` names one. */
export async function compile(staged: string, target: string, output: string, env = {}): Promise<void> {
  const args = ["compile", ...FLAGS, `--target=${target}`, `--output=${output}`, "main.js"];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd: staged, env }).output();
  if (!success) throw new Error(`deno compile failed:\n${decodeText(stderr).trim()}`);
}
