import { basename, extname } from "node:path";

/** The files that one runtime loads. */
export interface FileKind {
  runtime: string;
  extensions: string[];
  /** Matches any file that may be trying to define a tool. Only those helpers are worth a closer look. */
  marker: RegExp;
}

const SCRIPTS: FileKind = {
  runtime: "scripts",
  extensions: [".sh", ".bash", ".zsh", ".fish", ".rb", ".pl"],
  marker: /^[ \t]*#.*@mcp_?tool\b/im,
};

const FILE_KINDS: FileKind[] = [
  { runtime: "deno", extensions: [".ts", ".js", ".mjs"], marker: /mcptool/i },
  { runtime: "python", extensions: [".py"], marker: /^@[\w.]*mcp_tool\b/m },
  SCRIPTS,
];

export function fileKindOf(path: string): FileKind | undefined {
  return mayBeData(path) ? SCRIPTS : FILE_KINDS.find(({ extensions }) => extensions.includes(extname(path)));
}

/** A `tool_` file with no ending is a script only if it says so. One with `~` is an editor's backup. */
export function mayBeData(path: string): boolean {
  return /^tool_[^.~#]+$/.test(basename(path));
}

/** Any other file is a helper. So are a tool file's tests and declarations, such as `tool_notes.test.ts`. */
export function isToolFile(path: string): boolean {
  const name = basename(path);
  return name.startsWith("tool_") && !/\.(test|spec|d)\.\w+$/.test(name) && fileKindOf(name) !== undefined;
}

/** For a `tool_` file whose ending keeps it from being loaded, as Notepad's `.py.txt` does, the name that would work. */
export function loadableNameOf(path: string): string | undefined {
  const name = basename(path);
  if (!name.startsWith("tool_") || isToolFile(name)) return undefined;
  const fixed = name.replace(/\.txt$/i, "")
    .replace(/\.\w+$/, (ending) => ending.toLowerCase().replace(/^\.[cm]?([jt]s)x?$/, ".$1"));
  return isToolFile(fixed) ? fixed : undefined;
}
