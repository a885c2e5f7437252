import process from "node:process";
import { createInterface } from "node:readline";
import { isError } from "../../../base/problem.ts";
import { plural, shellWord } from "../../../base/text.ts";
import { beginSignIn } from "../../../manage/servers/sign_in.ts";
import { projectHere } from "../../../trust/project.ts";
import { openInBrowser } from "../../browser.ts";
import { type Command, JSON_OPTION } from "../../command.ts";
import { print, printError, printJson, printProblems } from "../../output.ts";

export const command: Command<{ open?: boolean; json?: boolean }> = {
  summary: "Sign in to a remote server, once for every agent",
  details: "Opens $BROWSER or the system's browser, and waits. Over SSH, paste the address that the browser ends on.",
  args: [{ name: "<name>", help: "the server's name" }],
  options: [{ flags: "--no-open", help: "only print the address" }, JSON_OPTION],
  async run({ home, args: [name], options }) {
    const signIn = await beginSignIn(home, name, projectHere(home));
    const tell = options.json ? printError : print;
    tell(`Sign in to "${name}" at this address:\n\n${signIn.address}\n`);
    tell(
      "If your browser is on another machine, it ends on a page that does not load. Paste that page's address here.",
    );
    if (options.open !== false) openInBrowser(signIn.address);
    const input = createInterface({ input: process.stdin }).on("line", (line) => {
      if (line.trim() && !signIn.paste(line)) {
        printError("That is not where this sign-in ended. Paste the whole address.");
      }
    });

    const result = await signIn.done.finally(() => input.close());
    const { tools, problems, user, ends } = result;
    const signedIn = `Signed in to "${name}"${user ? ` as ${user}` : ""}`;
    if (options.json) printJson(result);
    else if (tools === null) {
      print(`${signedIn}. Run \`mcp-discovery share servers ${shellWord(name)}\` to use it.`);
    } else print(`${signedIn}${user ? ". It" : ", which"} has ${plural(tools, "tool")}.`);
    if (ends) {
      const minutes = plural(Math.ceil((Date.parse(ends) - Date.now()) / 60_000), "minute");
      printError(`The vendor gave no refresh token, so you will have to sign in again in about ${minutes}.`);
    }
    if (!options.json) printProblems(problems, printError);
    return tools === 0 && problems.some(isError) ? 1 : 0;
  },
};
