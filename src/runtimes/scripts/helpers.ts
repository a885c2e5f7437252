// Finds the helpers beside a script. Only running it could tell what `$dir/lib.sh` means, so the name is looked for in
// the folder of the file that has it.
import { dirname, join } from "node:path";
import { readBoundedText } from "../../base/file_cache.ts";
import { FileHashes, type HashedFile } from "../../base/file_hashes.ts";
import { resolveLinks, statOf } from "../../base/files.ts";

const WORD = /\$?[\p{L}\p{M}\p{N}_./-]+/gu;
const LOADS_FILE = /(^|[;&|{]|\bthen|\bdo)[ \t]*(source|\.|require_relative)[ \t(]/;
/** Any other ending may be a file that the script writes. */
const CODE = /\.(sh|bash|zsh|fish|rb|p[lmy]|[cm]?[jt]s|awk|jq)$/;
/** A helper is looked for this many folders down. */
const MOST_STEPS = 8;

/** Its helpers and theirs. One that is missing is there too, as making it would change what runs. */
export function helpersOf(script: string, text: string): HashedFile[] {
  const hashes = new FileHashes();
  const found = new Map<string, string>();
  const follow = (file: string, text: string): void => {
    for (const path of namesIn(text).flatMap((name) => placesOf(name, resolveLinks(dirname(file))))) {
      if (path === script || found.has(path) || statOf(path)?.isDirectory) continue;
      found.set(path, hashes.of(path));
      follow(path, readBoundedText(path) ?? "");
    }
  };
  follow(script, text);
  return [...found].map(([path, hash]) => ({ path, hash }));
}

function namesIn(text: string): string[] {
  return text.split("\n").filter((line) => !line.trimStart().startsWith("#")).flatMap((line) => {
    const words = [...line.replace(/\s#.*/, "").matchAll(WORD)].map(([word]) => word.replace(/^\$\w*/, ""));
    const paths = words.filter((word) => word.includes("/"));
    if (!LOADS_FILE.test(line)) return paths.filter((path) => CODE.test(path));
    const required = /require_relative[ (]*["']([^"']+?)(\.rb)?["']/.exec(line)?.[1];
    if (required) return [`${required}.rb`];
    return [...paths, ...words.filter((word) => CODE.test(word))];
  });
}

/** `~/.mcp/tools/lib.sh` may be the `lib.sh` in this folder, so each tail of the name is tried. */
function placesOf(name: string, folder: string): string[] {
  const steps = name.split("/").filter(Boolean).slice(-MOST_STEPS);
  return steps.map((_, index) => join(folder, ...steps.slice(index)));
}
