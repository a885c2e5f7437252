// Deno answers a denial with a flag to pass. A tool's author needs the words to add to the file.
import type { Problem } from "../../../base/problem.ts";
import { abbreviate, EVERYTHING, formatGrant, isFixedPath, type PermissionKind } from "../../../trust/permissions.ts";
import { SYSTEM_FACTS } from "../../../trust/grants.ts";

const DENIAL = /Requires (read|write|net|env|sys|run|ffi|import|all) access(?: to (?:"(.{1,4096}?)"(?=,|$)|<(\w+)>))?/m;
const FLAG_ADVICE = /, (run again with the --allow-\w+ flag|specify the required permissions during compilation.*)/g;

/** Undefined unless the text tells of a denial. `places` says where the file's grants are written. */
function adviceFor(text: string, places: string): string | undefined {
  const [, kind, target, placeholder] = DENIAL.exec(text) ?? [];
  if (kind === undefined) return undefined;
  if (kind === "import") return "A confined file can download only its static imports. Import this one at the top.";
  if (kind === "all" || (kind === "sys" && target && !SYSTEM_FACTS.includes(target))) {
    return "No confined tool may do this. Only a file that nothing confines can.";
  }
  if (placeholder === "TMP") return `Add write=FOLDER to ${places}, and pass that folder as \`dir\`.`;
  const isPath = kind !== "net" && target !== undefined && isFixedPath(target);
  const value = placeholder === "CWD" ? "." : isPath ? abbreviate(target) : target ?? EVERYTHING;
  return `Add ${formatGrant(kind as PermissionKind, [value])} to ${places}.`;
}

export function explainDenial(message: string, places: string): string {
  const advice = adviceFor(message, places);
  return advice ? `${message.replace(FLAG_ADVICE, ".")}\n  ${advice}` : message;
}

export function explainDenialWhileLoading(problem: Problem, places: string): Problem {
  const advice = adviceFor(problem.message, places);
  if (!advice) return problem;
  const note = /^Add (read|write)=/.test(advice) ? " While a file loads, only paths from / or ~ are granted." : "";
  return { ...problem, message: problem.message.replace(FLAG_ADVICE, "."), hint: `${advice}${note}` };
}
