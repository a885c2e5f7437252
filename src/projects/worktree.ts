import { statOf } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { shellWord } from "../base/text.ts";
import { inMainCheckout, type Project } from "../trust/project.ts";

/** Git does not copy an ignored `.env` to a new worktree, whose tools would then silently get the user's values. */
export function dotenvLeftBehind(project: Project): Problem[] {
  const main = inMainCheckout(project);
  if (!main || statOf(project.dotenv) || !statOf(main.dotenv)) return [];
  const fix = `mkdir -p ${shellWord(project.folder)} && cp -p ${shellWord(main.dotenv)} ${shellWord(project.dotenv)}`;
  return [{
    file: project.dotenv,
    severity: "warning",
    message: "This worktree has no such file, so its tools and servers lack the main checkout's variables.",
    hint: `Run \`${fix}\`, or save an empty one.`,
    fix,
  }];
}
