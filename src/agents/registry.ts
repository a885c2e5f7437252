import type { Agent } from "./agent.ts";
import { claudeCode } from "./known/claude_code.ts";
import { claudeDesktop } from "./known/claude_desktop.ts";
import { codex } from "./known/codex.ts";
import { copilot } from "./known/copilot.ts";
import { cursor } from "./known/cursor.ts";
import { gemini } from "./known/gemini.ts";
import { hermes } from "./known/hermes.ts";
import { opencode } from "./known/opencode.ts";
import { qwen } from "./known/qwen.ts";
import { vscode, vscodeInsiders } from "./known/vscode.ts";
import { windsurf } from "./known/windsurf.ts";
import { zed } from "./known/zed.ts";

/** In the order in which they are shown. */
export const AGENTS: readonly Agent[] = [
  claudeCode,
  codex,
  cursor,
  hermes,
  gemini,
  opencode,
  copilot,
  qwen,
  vscode,
  vscodeInsiders,
  claudeDesktop,
  windsurf,
  zed,
];

/** Undefined for any other client, which may call itself what it likes. */
export function agentNamed(name: string | undefined): Agent | undefined {
  return AGENTS.find((agent) => agent.name === name);
}
