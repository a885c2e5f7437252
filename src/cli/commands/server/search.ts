import { registryOf } from "../../../manage/servers/from_registry.ts";
import { type Command, JSON_OPTION, UsageError } from "../../command.ts";
import { print, printError, printJson } from "../../output.ts";

export const command: Command<{ json?: boolean }> = {
  summary: "Find servers in the MCP Registry",
  details: "One of the words must be in a server's id. The others may be in its description.",
  examples: ["mcp-discovery server search postgres"],
  args: [{ name: "<words...>", help: "what to look for" }],
  options: [JSON_OPTION],
  async run({ home, args, options }) {
    const words = args.join(" ").match(/\S+/g);
    if (!words) throw new UsageError("Give a word to look for.");
    using registry = registryOf(home);
    const { servers, hasMore } = await registry.search(words);
    if (options.json) {
      printJson(servers.map(({ id, version, publisher, status, description, repository }) => (
        { id, version, publisher, status, description, repository }
      )));
    } else {
      for (const { id, version, publisher, status, description } of servers) {
        print(`${id} ${version}, by ${publisher}${status === "active" ? "" : ` (${status})`}\n  ${description}`);
      }
      printError(
        servers.length > 0
          ? "To add one, run: mcp-discovery server add NAME --from ID"
          : "No server matches. Try one shorter word.",
      );
    }
    if (hasMore) printError("The registry has more that were not looked at. Use a rarer word.");
  },
};
