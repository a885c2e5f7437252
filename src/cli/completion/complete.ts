// Answers a shell that is completing a word. All that it knows of commands comes from their own declarations.
import { firstLine, shorten } from "../../base/text.ts";
import { Home } from "../../home/home.ts";
import { type Command, type CommandGroup, HELP_OPTION, HOME_OPTION, type Option, VERSION_OPTION } from "../command.ts";
import { COMMANDS } from "../commands.ts";
import { print } from "../output.ts";
import { FILES, FOLDERS, SCRIPTS } from "./scripts.ts";

type Choice = [value: string, description?: string];
type Answer = Choice[] | typeof FILES | typeof FOLDERS;

const DESCRIPTION_LENGTH = 80;

/** The completing role. The last word is the one being typed. */
export async function main(words: string[]): Promise<void> {
  const current = words.at(-1) ?? "";
  const answer = await answerFor(words.slice(0, -1), current);
  if (typeof answer === "string") return print(answer);
  for (const [value, description = ""] of answer.filter(([value]) => value.startsWith(current))) {
    print(`${value}\t${shorten(firstLine(description).replaceAll("\t", " "), DESCRIPTION_LENGTH)}`);
  }
}

async function answerFor(words: string[], current: string): Promise<Answer> {
  let command: Command | CommandGroup | undefined;
  let position = 0;
  let awaited: Option | undefined;
  let homeFlag: string | undefined;
  for (const word of words.flatMap((word) => /^(--[^=]+)=(.*)/.exec(word)?.slice(1) ?? word)) {
    if (awaited === HOME_OPTION) homeFlag = word;
    if (awaited) awaited = undefined;
    else if (word.startsWith("-")) awaited = optionsOf(command).find((option) => takesValue(option, word));
    else if (command && "run" in command) position++;
    else if (!(command = await subcommand(command, word))) return [];
  }

  const home = Home.locate(homeFlag);
  if (awaited) return valuesOf(awaited.flags, home);
  if (current.startsWith("-")) return optionsOf(command).map((option) => [longFlag(option), option.help]);
  if (!command || "commands" in command) {
    const names = Object.keys(command?.commands ?? COMMANDS).filter((name) => name.startsWith(current));
    return Promise.all(names.map(async (name): Promise<Choice> => [name, (await subcommand(command, name))?.summary]));
  }
  const argument = command.args?.[position] ?? command.args?.find(({ name }) => name.includes("..."));
  return argument ? valuesOf(argument.name, home) : [];
}

async function subcommand(group: CommandGroup | undefined, name: string): Promise<Command | CommandGroup | undefined> {
  if (!Object.hasOwn(group?.commands ?? COMMANDS, name)) return undefined;
  return group ? group.commands[name] : (await COMMANDS[name]()).command;
}

function optionsOf(command: Command | CommandGroup | undefined): Option[] {
  const own = !command ? [VERSION_OPTION] : "run" in command ? command.options ?? [] : [];
  return [...own.filter(({ flags }) => flags !== HELP_OPTION.flags), HOME_OPTION, HELP_OPTION];
}

function longFlag({ flags }: Option): string {
  return /--[\w-]+/.exec(flags)![0];
}

function takesValue({ flags }: Option, word: string): boolean {
  return flags.includes("<") && flags.split(/[ ,]+/).includes(word);
}

/** A value's kind is told by the words in its usage, such as `--cwd <dir>` or `[agent...]`. */
async function valuesOf(usage: string, home: Home): Promise<Answer> {
  const placeholder = /[<[]([^>\].]+)/.exec(usage)![1];
  if (placeholder.includes("|")) return placeholder.split("|").map((value) => [value]);
  if (/^(dir|folder)$/.test(placeholder)) return FOLDERS;
  if (/^(file|path|archive|source)$/.test(placeholder)) return FILES;
  if (placeholder === "shell") return Object.keys(SCRIPTS).map((shell) => [shell]);
  if (/\bagent\b/.test(usage)) return (await import("../../agents/registry.ts")).AGENTS.map(({ name }) => [name]);
  if (!/^(id|glob)$/.test(placeholder)) return [];
  // The last published list: pressing Tab starts no daemon.
  const [{ DaemonClient }, { ProjectClient }, { projectHere }] = await Promise.all([
    import("../../daemon/client/client.ts"),
    import("../../daemon/client/project_client.ts"),
    import("../../trust/project.ts"),
  ]);
  const { tools, disabledTools } = new ProjectClient(new DaemonClient(home), projectHere(home)).catalog();
  return [...tools, ...placeholder === "glob" ? disabledTools : []].map(({ id, description }) => [id, description]);
}
