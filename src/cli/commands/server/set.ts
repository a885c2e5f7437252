import { splitWords } from "../../../base/command_line.ts";
import { plural } from "../../../base/text.ts";
import type { ServerValues } from "../../../home/server_values.ts";
import { restartServer } from "../../../manage/servers/running.ts";
import {
  findServerToSet,
  furtherVariablesNote,
  setServerValues,
  variableFor,
} from "../../../manage/servers/set_values.ts";
import type { ServerEntry } from "../../../servers/config/definition.ts";
import { referenceOf } from "../../../servers/config/inventory.ts";
import { explainFault } from "../../../servers/failure.ts";
import { projectHere } from "../../../trust/project.ts";
import { askSecret } from "../../ask_secret.ts";
import { type Command, JSON_OPTION, UsageError } from "../../command.ts";
import { currentFolder, reachDaemon } from "../../daemon_access.ts";
import { print, printError, printJson } from "../../output.ts";

interface Options {
  command?: string;
  unset?: boolean;
  json?: boolean;
}

export const command: Command<Options> = {
  summary: "Store a value, such as a token, for one server alone",
  details: "With no value it asks for one, and does not show what you type. The server is then started afresh.",
  examples: [
    "mcp-discovery server set github GITHUB_TOKEN",
    "mcp-discovery server set db TOKEN=op://work/db/password",
    `mcp-discovery server set db TOKEN --command "pass show work/db"`,
  ],
  args: [
    { name: "<name>", help: "the server's name" },
    { name: "<variable...>", help: "NAME=value, or NAME alone" },
  ],
  options: [
    { flags: "--command <line>", help: "use what this prints each time the server starts, and store no value" },
    { flags: "--unset", help: "remove the values" },
    JSON_OPTION,
  ],
  async run({ home, args: [name, ...words], options }) {
    const server = await findServerToSet(home, name, projectHere(home));
    const { origin } = server;
    const result = setServerValues(home, origin, await valuesFrom(words, options, origin));
    const { file, variables, backup } = result;
    if (!options.json) {
      print(
        options.unset ? `Removed ${variables.join(", ")} from ${file}.` : `Saved ${variables.join(", ")} in ${file}.`,
      );
      if (backup) print(`The file as it was is in ${backup}.`);
      const note = !options.unset && !backup && furtherVariablesNote(origin, variables);
      if (note) print(note);
    }
    const listing = referenceOf(server) && await restartServer(await reachDaemon(home), origin.name, currentFolder());
    const error = listing?.fault ? explainFault(origin.name, listing.fault) : null;
    if (options.json) printJson({ name: origin.name, ...result, error });
    else if (error) printError(`warning: ${error}`);
    else if (listing) print(`It has ${plural(listing.tools.length, "tool")}.`);
  },
};

async function valuesFrom(words: string[], options: Options, server: ServerEntry): Promise<Partial<ServerValues>> {
  const pairs = words.map((word): [string, string?] => word.split(/=(.*)/s, 2) as [string, string?]);
  const bare = pairs.filter(([, value]) => value === undefined).length;
  if (options.unset) {
    if (bare < pairs.length || options.command) throw new UsageError("--unset takes only names.");
    return Object.fromEntries(pairs.map(([key]) => [key, undefined]));
  }
  // Before anyone is asked for a value.
  for (const [key] of pairs) variableFor(key, server);
  if (options.command !== undefined) {
    const command = splitWords(options.command);
    if (bare !== 1 || pairs.length > 1) throw new UsageError("--command takes one variable's name, with no value.");
    if (!command?.length) throw new UsageError("--command takes a command line, with every quote closed.");
    return { [pairs[0][0]]: { command } };
  }
  if (bare > 1 && !Deno.stdin.isTerminal()) throw new UsageError("The standard input can give only one value.");
  const values: ServerValues = {};
  for (const [key, given] of pairs) {
    values[key] = given ?? await askSecret(key);
    if (given === undefined && values[key] === "") throw new UsageError("No value was given. Nothing was changed.");
  }
  return values;
}
