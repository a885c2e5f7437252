import { DaemonClient } from "../../../daemon/client/client.ts";
import { ProjectClient } from "../../../daemon/client/project_client.ts";
import { removeEverywhere } from "../../../manage/moving/remove.ts";
import { type Command, JSON_OPTION } from "../../command.ts";
import { currentProject } from "../../daemon_access.ts";
import { print, printJson } from "../../output.ts";

export const command: Command<{ project?: boolean; json?: boolean }> = {
  summary: "Remove one of your own servers, from every agent",
  details: "Its stored values go too, and a copy of them is kept in ~/.mcp/backups/secrets.",
  args: [{ name: "<name>", help: "the server's name" }],
  options: [{ flags: "--project", help: "from this project's .mcp/config.json" }, JSON_OPTION],
  async run({ home, args: [name], options }) {
    const project = options.project ? currentProject(home) : undefined;
    const { config } = project ?? home;
    const { variables, backup, entries } = await removeEverywhere(home, name, project);
    await new ProjectClient(new DaemonClient(home), project).refresh();
    if (options.json) return printJson({ name, variables, backup, entries });
    print(`Removed ${name} from ${config}.`);
    for (const entry of entries) print(`Removed ${entry.agent}'s entry ${entry.name} from ${entry.config}.`);
    if (backup) print(`Removed ${variables.join(", ") || "its values"} too. There is a copy in ${backup}.`);
  },
};
