import { program } from "./program.ts";

export const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Runs a command on a pseudo-terminal. `onScreen` gets all that has been shown so far, and a function that types. */
export async function runOnTerminal(sandbox, words, { env = {}, onScreen = () => {}, launch = program } = {}) {
  const { command, args } = launch(...words);
  const line = [command, ...args].map(quote).join(" ");
  const child = new Deno.Command("script", {
    args: ["--quiet", "--return", "--command", line, "/dev/null"],
    cwd: sandbox.project,
    clearEnv: true,
    env: { ...sandbox.env, TERM: "xterm", ...env },
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const keyboard = child.stdin.getWriter();
  let screen = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    await onScreen(screen += text, (keys) => keyboard.write(new TextEncoder().encode(keys)));
  }
  await keyboard.close();
  return { code: (await child.status).code, screen };
}
