import { resolve } from "node:path";
import { statOf } from "../../../base/files.ts";
import { isError } from "../../../base/problem.ts";
import { plural } from "../../../base/text.ts";
import type { Environment } from "../../../home/dotenv.ts";
import { overviewOf } from "../../../manage/overview.ts";
import { addServer, type NewServer } from "../../../manage/own_servers.ts";
import { refreshServers } from "../../../manage/refresh.ts";
import { type Command, JSON_OPTION, UsageError } from "../../command.ts";
import { reachDaemon } from "../../daemon_access.ts";
import { print, printError, printJson, printProblems } from "../../output.ts";
import { inBrief } from "../../../manage/sharing.ts";
import { serverRecord } from "./list.ts";

interface Options {
  env?: string[];
  header?: string[];
  json?: boolean;
}

export const command: Command<Options> = {
  summary: "Add a server for all agents, and start it once to see what it offers",
  details: [
    "Values of --env and --header go to .env, and config.json refers to them.",
    "  mcp-discovery server add tracker https://mcp.example.com/mcp",
    "  mcp-discovery server add db --env TOKEN=abc -- uvx some-server --read-only",
  ].join("\n"),
  args: [
    { name: "<name>", help: "what its tools' ids begin with" },
    { name: "<target...>", help: "its URL, or -- and then its command and arguments" },
  ],
  options: [
    { flags: "--env <K=V>", help: "a variable for its command", repeatable: true },
    { flags: "--header <header>", help: `a header for its URL, as "Name: value"`, repeatable: true },
    JSON_OPTION,
  ],
  async run({ home, args: [name, ...target], options }) {
    const variables = addServer(home, name, parseServer(target, options));
    if (!options.json) {
      print(`Added ${name} to ${home.config}.`);
      if (variables.length > 0) print(`Saved ${variables.join(", ")} in ${home.dotenv}.`);
    }
    await refreshServers(await reachDaemon(home), name);
    const item = (await overviewOf(home, "servers")).items.find((each) => each.isOwn && each.name === name);
    if (!item) throw new UsageError(`That is mcp-discovery itself. Run \`mcp-discovery server remove ${name}\`.`);

    const { toolIds, problems = [], keptBy = [], needsSignIn } = item;
    const code = problems.some(isError) && !toolIds?.length && !needsSignIn ? 1 : 0;
    if (options.json) return printJson({ ...serverRecord(item), variables }), code;
    if (!toolIds) print("It is still starting. `mcp-discovery server list` shows how that went.");
    else if (code === 0 && !needsSignIn) {
      print(`It has ${plural(toolIds.length, "tool")}${toolIds.length > 0 ? `: ${inBrief(toolIds)}` : ""}.`);
    }
    if (keptBy.length > 0) print(`Not given to ${keptBy.join(", ")}, where it or another of its name is configured.`);
    printProblems(problems, printError);
    if (code !== 0) printError(`It stays in the list. To take it out: \`mcp-discovery server remove ${name}\`.`);
    return code;
  },
};

function parseServer([first, ...args]: string[], { env = [], header = [] }: Options): NewServer {
  if (!/^[a-z][a-z\d+]+:\/\//i.test(first)) {
    if (header.length > 0) throw new UsageError("--header is for a URL. Give a command its secrets with --env.");
    // A relative path would otherwise start at the folder of whichever agent calls it.
    return {
      command: absolute(first),
      args: args.map(absolute),
      env: parsePairs(env, /^([^=\s]+)=(.*)$/s, "--env takes NAME=value."),
    };
  }
  if (!/^https?:/i.test(first)) throw new UsageError("A server's URL begins with https:// or http://.");
  if (args.length > 0) throw new UsageError("A URL takes no arguments.");
  if (env.length > 0) throw new UsageError("--env is for a command. Give a URL its secrets with --header.");
  return { url: first, headers: parsePairs(header, /^([\w-]+):\s*(.*?)\s*$/, `--header takes "Name: value".`) };
}

/** A folder is left alone: "." is the usual way to name the agent's own. */
function absolute(word: string): string {
  return /[/\\.]/.test(word) && statOf(word)?.isFile ? resolve(word) : word;
}

/** A mistake is not quoted back, as it may be a secret. */
function parsePairs(given: string[], form: RegExp, usage: string): Environment {
  return Object.fromEntries(given.map((text) => {
    const pair = form.exec(text)?.slice(1);
    if (!pair) throw new UsageError(usage);
    return pair;
  }));
}
