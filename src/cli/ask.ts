import { printable } from "../base/text.ts";
import { print } from "./output.ts";

const INTERRUPTED = 130;

/** Puts a yes-or-no question to the user. With no terminal, the answer is no. Deno's `confirm` takes "yes" for no. */
export function ask(question: string, background?: string): boolean {
  if (!Deno.stdin.isTerminal()) return false;
  if (background) print(background);
  // `prompt` swallows Ctrl-C, which would pass for a no and let the rest of a plan go ahead.
  const answer = prompt(`${printable(question)} [y/N]`) ?? Deno.exit(INTERRUPTED);
  return /^y(es)?$/i.test(answer.trim());
}
