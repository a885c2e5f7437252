import { type Command, UsageError } from "../command.ts";
import { SCRIPTS } from "../completion/scripts.ts";
import { print } from "../output.ts";

const SHELLS = Object.keys(SCRIPTS).join(", ");

export const command: Command = {
  summary: "Print a script that completes commands, flags and tools' ids",
  details: `Add one line to the shell's start-up file:

  bash  eval "$(mcp-discovery completions bash)"
  zsh   eval "$(mcp-discovery completions zsh)"
  fish  mcp-discovery completions fish | source`,
  args: [{ name: "<shell>", help: `one of ${SHELLS}` }],
  run({ args: [shell] }) {
    if (!Object.hasOwn(SCRIPTS, shell)) throw new UsageError(`There are completions for ${SHELLS}, not "${shell}".`);
    print(SCRIPTS[shell]);
  },
};
