/** Puts a yes-or-no question to the user. With no terminal, the answer is no. Deno's `confirm` takes "yes" for no. */
export function ask(question: string): boolean {
  return /^y(es)?$/i.test(prompt(`${question} [y/N]`)?.trim() ?? "");
}
