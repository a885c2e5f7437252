// Keeps our links out of `git status`, with the exclude file that a repository has outside its history. Its worktrees
// share that file, so each project has a block of its own.
import { dirname, relative, sep } from "node:path";
import { decodeForEditing } from "../base/editable_text.ts";
import { unlessMissing, writeAtomically } from "../base/files.ts";
import { type Project, repositoryOf } from "../trust/project.ts";

const END = "# End of mcp-discovery's links.\n";

/** Makes these the links that are excluded. With none, the file is as it was before the first. */
export function excludeFromGit(file: string, project: Project, links: string[]): void {
  const { mark, text } = decodeForEditing(unlessMissing(() => Deno.readFileSync(file)), file);
  const start = `# mcp-discovery's links to skills in ${JSON.stringify(project.root)}. It rewrites these lines.\n`;
  const patterns = links.toSorted().map((link) => `${patternFor(relative(repositoryOf(project)!, link))}\n`);
  const block = links.length > 0 ? [start, ...patterns, END].join("") : "";
  const line = (text: string): string => `${RegExp.escape(text.trimEnd())}\\r?\\n`;
  const old = new RegExp(`${line(start)}(?:/.*\\r?\\n)*${line(END)}`);
  // At the top it needs no line end added to the user's last line, and whatever they append stays outside it.
  const changed = old.test(text) ? text.replace(old, () => block) : block + text;
  if (changed === text) return;
  Deno.mkdirSync(dirname(file), { recursive: true });
  writeAtomically(file, mark + changed);
}

/** A pattern cannot hold a line end, so any character stands for one. */
function patternFor(path: string): string {
  const escape = (name: string): string => name.replace(/[\\*?[\] ]/g, "\\$&").replace(/[\r\n]/g, "?");
  return `/${path.split(sep).map(escape).join("/")}`;
}
