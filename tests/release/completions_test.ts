// Real shells on a real terminal: a line is typed, then Tab, and the shell says what the line has become.
import assert from "node:assert/strict";
import { join } from "node:path";
import { COMMANDS } from "../../src/cli/commands.ts";
import { program } from "../support/program.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";

const SHELLS = {
  bash: ["bash --norc -i", `eval "$(mcp-discovery completions bash)"`],
  zsh: ["zsh -f -i", `autoload compinit; compinit -u -D; eval "$(mcp-discovery completions zsh)"`],
  fish: ["fish --no-config -i", "set fish_autosuggestion_enabled 0; mcp-discovery completions fish | source"],
};

const CASES = [
  ["mcp-discovery compl", "mcp-discovery completions"],
  ["mcp-discovery service unin", "mcp-discovery service uninstall"],
  ["mcp-discovery --home ~/.mcp start --fore", "mcp-discovery --home HOME/.mcp start --foreground"],
  ["mcp-discovery call word_", "mcp-discovery call word_count"],
  ["mcp-discovery connect codex her", "mcp-discovery connect codex hermes"],
  ["mcp-discovery serve --agent=cur", "mcp-discovery serve --agent=cursor"],
  ["mcp-discovery share sk", "mcp-discovery share skills"],
  ["mcp-discovery serve --cwd my", "mcp-discovery serve --cwd my folder"],
  ["mcp-discovery check my_f", "mcp-discovery check my_file.ts"],
  ["mcp-publish pu", "mcp-publish push"],
];

sandboxTest("Tab completes in each shell", async (box, t) => {
  // A description is its author's text, and must not run.
  box.save("tool_a.ts", toolFile("word_count").replace("The", () => "$(touch ran) `touch ran`: the"));
  box.save(join(box.project, "my_file.ts"), "");
  Deno.mkdirSync(join(box.project, "my folder"));
  await box.ok("start");
  await box.ok("stop");

  const { command, args } = program();
  const bin = join(box.root, "bin");
  const script = (name, body) => box.saveScript(join(bin, name), body);
  script("mcp-discovery", `exec ${[command, ...args].map((word) => `'${word}'`).join(" ")} "$@"`);
  script("mcp-publish", "");
  script("record", `printf '%s\\n' "$*" >>"$HOME/lines"`);

  for (const [shell, [start, load]] of Object.entries(SHELLS)) {
    await t.step(shell, async () => {
      const file = box.save(join(box.userHome, "lines"), "");
      const lines = () => Deno.readTextFileSync(file).split("\n").slice(0, -1);
      const terminal = new Deno.Command("script", {
        args: ["--quiet", "--command", start, "/dev/null"],
        env: { ...box.env, PATH: `${bin}:${box.env.PATH}`, TERM: "dumb", LANG: "C.UTF-8" },
        clearEnv: true,
        cwd: box.project,
        stdin: "piped",
        stdout: "null",
      }).spawn();
      const keys = terminal.stdin.getWriter();
      async function type(text) {
        const count = lines().length;
        await keys.write(new TextEncoder().encode(text));
        await until(`${shell} has run ${text}`, () => lines().length > count);
        return lines().at(-1).replace(box.userHome, "HOME").replace(/\/$/, "");
      }
      try {
        await type(`${load}; record ready\n`);
        // Ctrl+A goes to the start of the line.
        for (const [typed, expected] of CASES) assert.equal(await type(`${typed}\t\x01record \n`), expected);
      } finally {
        await keys.write(new TextEncoder().encode("\x15exit\n"));
        await terminal.status;
        await keys.close();
      }
    });
  }
  assert.throws(() => Deno.statSync(join(box.project, "ran")), Deno.errors.NotFound);
  assert.equal((await box.run("status")).code, 1);
  assert.deepEqual(
    (await box.ok("__complete", "")).split("\n").map((line) => line.split("\t")[0]),
    Object.keys(COMMANDS),
  );
});
