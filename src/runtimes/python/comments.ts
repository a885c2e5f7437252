// What a Python file's comments ask for, which must be known before any of it runs.
import { ProblemError } from "../../base/problem.ts";
import { PERMISSION_KINDS } from "../../trust/permissions.ts";

const TAG = "perm(?:s|i[a-z]{0,8}ns?)";
const KIND = `(?:${PERMISSION_KINDS.join("|")})`;
/** What reads as an attempt at `@permissions`. The decorators `@permissions(...)` and `@permissions.x` do not. */
const DECLARATIONS = [
  String.raw`#\s?@\s?${TAG}(?![\w(.])`,
  String.raw`#\s?${TAG}:?\s${KIND}=`,
  String.raw`@${TAG}:?\s(?:${KIND}|none)(?:=|\s?$)`,
  String.raw`^\s?(?:["']{3}|//|\*)?\s?@${TAG}:?\s[a-z]`,
].map((source) => new RegExp(source, "i"));

/** A file's inline script metadata (PEP 723). uv reads the TOML in it. */
export interface Header {
  line: number;
  toml: string;
}

function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

export function readHeader(file: string, text: string): Header | undefined {
  const lines = linesOf(text);
  const start = lines.findIndex((line) => /^#\s*\/\/\/\s*script\s*$/.test(line));
  if (start === -1) return undefined;
  const following = lines.slice(start + 1);
  const length = following.findIndex((line) => !/^#( |$)/.test(line));
  const end = following.slice(0, length === -1 ? undefined : length).lastIndexOf("# ///");
  if (lines[start] !== "# /// script" || end === -1) {
    const hint =
      "Begin it with exactly `# /// script`, end it with exactly `# ///`, and start each line between with `# `.";
    throw new ProblemError({ file, line: start + 1, message: "This script header is not well formed.", hint });
  }
  return { line: start + 1, toml: following.slice(0, end).map((line) => line.slice(2)).join("\n") };
}

/** `uv init --script` writes a header with nothing in it to install. */
export function hasDependencies({ toml }: Header): boolean {
  return toml.includes("dependencies") && !/^dependencies\s*=\s*\[\s*\]/m.test(toml);
}

/** Python cannot be confined. Running the file anyway would give it all the rights that its author tried to deny it. */
export function rejectPermissions(file: string, text: string): void {
  const index = linesOf(text).findIndex((line) =>
    /perm/i.test(line) && DECLARATIONS.some((form) => form.test(line.replace(/[#\s]{2,}/g, squeeze)))
  );
  if (index === -1) return;
  throw new ProblemError({
    file,
    line: index + 1,
    message: "@permissions cannot confine a Python file, so this one was not loaded.",
    hint: "Write the tool in TypeScript, or remove the comment to run it with all of your rights.",
  });
}

/** Keeps the search linear in a long rule of #. */
function squeeze(run: string): string {
  return run.includes("#") ? "#" : " ";
}
