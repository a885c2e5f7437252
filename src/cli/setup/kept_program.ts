import { join } from "node:path";
import { statOf } from "../../base/files.ts";
import { messageOf, ProblemError } from "../../base/problem.ts";
import { keptProgramFolder } from "../../base/program.ts";
import type { Step } from "./step.ts";

/** The steps that name the copy make it. This one takes it away, once they have all been undone. */
export const keptProgramStep: Step = {
  setup: () => ({ actions: [] }),
  teardown({ home }) {
    const folder = keptProgramFolder(home.root);
    const apply = (): Promise<void> =>
      Deno.remove(folder, { recursive: true }).catch((error) => {
        throw new ProblemError({ file: folder, message: messageOf(error), hint: "Close your agents, and delete it." });
      });
    // Other programs keep files in the home too.
    const isOurs = statOf(join(folder, "dist", "build")) !== undefined;
    return { actions: isOurs ? [{ description: `Remove the copy of this program in ${folder}`, apply }] : [] };
  },
};
