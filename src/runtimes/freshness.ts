import type { FileHashes } from "../base/file_hashes.ts";
import { realPathOf } from "../base/files.ts";
import type { Source } from "../catalog/types.ts";

/** Whether a source is on disk as it was when it was described. A caller that knows its real path saves a look. */
export function isCurrent(
  source: Pick<Source, "id" | "files">,
  hashes: FileHashes,
  realPath: string | undefined = realPathOf(source.id),
): boolean {
  // A shared server has no files of ours. Its definition is looked at before each call.
  if (source.files.length === 0) return true;
  return source.files[0].path === realPath && source.files.every(({ path, hash }) => hashes.of(path) === hash);
}
