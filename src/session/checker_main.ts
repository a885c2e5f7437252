// The checker role. checker.ts says what it is for.
import { parseKeepingDigits } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { messageOf } from "../base/problem.ts";
import { openParentChannel } from "../process/parent.ts";
import { type Check, runCheck, type Verdict } from "./checker.ts";
import { withinDeadline } from "./deadline.ts";
import { CallFailure } from "./errors.ts";

export function main(): void {
  const send = openParentChannel<string>((text) => {
    send(JSON.stringify(judge(parseKeepingDigits(text, [["arguments"], ["outcome"]]) as Check)));
  }, () => Deno.exit(0));
}

function judge(check: Check): Verdict {
  const { id } = check.tool;
  const subject = "outcome" in check ? `the result of ${id}, which did run,` : `the arguments of ${id}`;
  const advice = "Look in its schema for a pattern that backtracks, such as (a+)+.";
  const message = `Checking ${subject} took more than ${LIMITS.checkSeconds} s. ${advice}`;
  try {
    return withinDeadline(LIMITS.checkSeconds * 1000, () => runCheck(check)) ?? { failure: { kind: "error", message } };
  } catch (error) {
    return { failure: { kind: error instanceof CallFailure ? error.kind : "error", message: messageOf(error) } };
  }
}
