import assert from "node:assert/strict";

/** Runs git with none of the user's settings, and gives what it printed. */
export function git(cwd, ...args) {
  const env = { HOME: cwd, PATH: Deno.env.get("PATH") };
  const all = ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args];
  const { success, stdout, stderr } = new Deno.Command("git", { args: all, cwd, env, clearEnv: true }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}
