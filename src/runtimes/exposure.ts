import { dirname, isAbsolute } from "node:path";
import type { Problem } from "../base/problem.ts";
import type { Source } from "../catalog/types.ts";
import type { Home } from "../home/home.ts";
import { Audit, controlFiles } from "../home/ownership.ts";

/** Why a source must not be run, if another user could change its code or how it is started. */
export function exposureOf(
  { id, files }: Pick<Source, "id" | "files">,
  home: Home,
  audit: Audit = new Audit(),
): Problem | undefined {
  const own = isAbsolute(id) ? [dirname(id), id] : [];
  return audit.findExposure([...controlFiles(home), ...own, ...files.map(({ path }) => path)]);
}
