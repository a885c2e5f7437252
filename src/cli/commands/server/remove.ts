import { DaemonClient } from "../../../daemon/client.ts";
import { removeServer } from "../../../manage/own_servers.ts";
import { type Command, JSON_OPTION } from "../../command.ts";
import { print, printJson } from "../../output.ts";

export const command: Command<{ json?: boolean }> = {
  summary: "Remove one of your own servers",
  details: "The variables that were added to .env for it go too, unless another server uses them.",
  args: [{ name: "<name>", help: "the server's name" }],
  options: [JSON_OPTION],
  async run({ home, args: [name], options }) {
    const variables = removeServer(home, name);
    await new DaemonClient(home).refresh();
    if (options.json) return printJson({ name, variables });
    print(`Removed ${name} from ${home.config}.`);
    if (variables.length > 0) print(`Removed ${variables.join(", ")} from ${home.dotenv}.`);
  },
};
