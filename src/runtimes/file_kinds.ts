import { basename, extname } from "node:path";

/** The files that one runtime loads. */
export interface FileKind {
  runtime: string;
  extensions: string[];
  /** Matches any file that may be trying to define a tool. Only those helpers are worth a closer look. */
  marker: RegExp;
}

const FILE_KINDS: FileKind[] = [
  { runtime: "deno", extensions: [".ts", ".js", ".mjs"], marker: /mcptool/i },
  { runtime: "python", extensions: [".py"], marker: /^@[\w.]*mcp_tool\b/m },
];

export function fileKindOf(path: string): FileKind | undefined {
  return FILE_KINDS.find(({ extensions }) => extensions.includes(extname(path)));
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
  const mended = name.replace(/\.txt$/i, "")
    .replace(/\.\w+$/, (ending) => ending.toLowerCase().replace(/^\.[cm]?([jt]s)x?$/, ".$1"));
  return isToolFile(mended) ? mended : undefined;
}
