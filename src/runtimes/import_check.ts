import type { Home } from "../home/home.ts";
import { isUnderReview } from "../trust/admit.ts";
import { approvalsFolder } from "../trust/approvals.ts";
import type { ToolFiles } from "../trust/review.ts";
import type { ImportCheck } from "./protocol.ts";

/** For a source that has been admitted. Undefined unless it is under review. */
export function importCheckOf({ id, files }: ToolFiles, home: Home): ImportCheck | undefined {
  return isUnderReview(id, home) ? { files, approvals: approvalsFolder(home), cache: home.cache } : undefined;
}
