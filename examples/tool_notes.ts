// Two tools in one file. What one agent remembers, the others can recall.
import { homedir } from "node:os";
import { join } from "node:path";
import type { ToolContext } from "mcp_sdk";

const NOTEBOOK = join(homedir(), ".agent-notes.jsonl");

interface Note {
  text: string;
  /** When it was written, in ISO 8601. */
  time: string;
  /** Who wrote it. */
  agent?: string;
  /** The folder that the writer was working in. */
  folder: string;
}

/**
 * Write down a fact for later, where the user's other agents can find it too.
 * @param text The fact, in a sentence or two.
 * @mcpTool
 */
export async function remember(text: string, { agent, cwd }: ToolContext): Promise<string> {
  const note: Note = { text, time: new Date().toISOString(), agent, folder: cwd };
  await Deno.writeTextFile(NOTEBOOK, `${JSON.stringify(note)}\n`, { append: true, mode: 0o600 });
  return "Noted.";
}

/**
 * Find facts that any agent wrote down, newest first.
 * @param query Words that a note must all contain.
 * @param limit The most notes to return.
 * @mcpTool
 * @readOnly
 */
export async function recall(query = "", limit = 10): Promise<{ notes: Note[] }> {
  const lines = await Deno.readTextFile(NOTEBOOK).catch((error) => {
    if (error instanceof Deno.errors.NotFound) return "";
    throw error;
  });
  const words = query.toLowerCase().split(/\s+/);
  const notes = lines.split("\n").filter(Boolean).map((line): Note => JSON.parse(line))
    .filter(({ text }) => words.every((word) => text.toLowerCase().includes(word)));
  return { notes: notes.reverse().slice(0, limit) };
}
