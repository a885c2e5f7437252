import { plural } from "../../../base/text.ts";
import { restartServer } from "../../../manage/servers/running.ts";
import { explainFault } from "../../../servers/failure.ts";
import { type Command, JSON_OPTION } from "../../command.ts";
import { currentFolder, reachDaemon } from "../../daemon_access.ts";
import { print, printError, printJson } from "../../output.ts";

export const command: Command<{ json?: boolean }> = {
  summary: "End a server's running copies, and learn again what it offers",
  details: "Each agent's next call starts it afresh, with its variables as they are now.",
  args: [{ name: "<name>", help: "the server's name" }],
  options: [JSON_OPTION],
  async run({ home, args: [name], options }) {
    const listing = await restartServer(await reachDaemon(home), name, currentFolder());
    const fault = listing ? listing.fault : { reason: "could not be asked", hint: "See `mcp-discovery logs`." };
    const error = fault ? explainFault(name, fault) : null;
    const [tools, prompts, resources] = [listing?.tools, listing?.offer?.prompts, listing?.offer?.resources]
      .map((entries) => entries?.length ?? 0);
    const counts = [plural(tools, "tool"), plural(prompts, "prompt"), plural(resources, "resource")];
    if (options.json) printJson({ name, tools, prompts, resources, error });
    else if (error) printError(`error: ${error}`);
    else print(`Restarted ${name}: ${counts.join(", ")}.`);
    return error ? 1 : 0;
  },
};
