// Reads servers as people have them to hand: an address, a command line, or what a README says to paste or to run.
import { isAbsolute } from "node:path";
import { UserError } from "../../base/problem.ts";
import type { Environment } from "../../home/dotenv.ts";
import { expandPath, type Home } from "../../home/home.ts";
import { typedValue } from "../../home/server_values.ts";
import { SettingsFile } from "../../home/settings.ts";
import { ProjectSettingsFile } from "../../projects/settings.ts";
import type { Input } from "../../servers/registry/inputs.ts";
import type { Project } from "../../trust/project.ts";
import { checkServerName, type Draft, draftServer, type KeepSecret } from "./own_servers.ts";
import { commandsIn, isAddCommand, readAddCommand, withReferences } from "./pasted/add_command.ts";
import { fillGaps, inputsIn } from "./pasted/inputs.ts";
import { isSnippet, readSnippet, type Snippet } from "./pasted/snippet.ts";
import { withoutSecrets } from "./without_secrets.ts";

export interface TypedServer {
  /** What the user says it is. A snippet and an agent's add command are recognised whatever this says. */
  form?: "address" | "command" | "snippet";
  /** A snippet may have its own names instead. */
  name: string;
  text: string;
  /** An address's headers, or a command's variables. */
  secrets: Environment;
  /** The answers to `inputsOf`, by name. */
  inputs?: Record<string, string>;
}

/** Servers that have been read, and what must be asked before they can be added. */
export interface Pasted extends Snippet {
  questions: Input[];
}

export async function inputsOf(typed: TypedServer): Promise<Input[]> {
  return (await readTyped(typed)).questions;
}

/** By name. Secrets are stored apart, even from an address or an argument. No error quotes what was typed. */
export async function draftTypedServers(home: Home, typed: TypedServer, project?: Project): Promise<[string, Draft][]> {
  const pasted = await readTyped(typed);
  const names = freeNames(home, pasted, typed.name.trim(), project);
  const drafts = draftPasted(pasted, names, typed.inputs ?? {}, { isForProject: !!project });
  return names.map((name, index) => [name, drafts[index]]);
}

export async function readTyped({ form, text: given, secrets }: Omit<TypedServer, "name">): Promise<Pasted> {
  const text = given.replace(/\r\n?/g, "\n").replace(/^\ufeff/, "").replaceAll("\u00a0", " ").replace(
    /^\s*```.*$/gm,
    "",
  );
  const snippet = await readText(text, form);
  for (const { entry } of Object.keys(secrets).length > 0 ? snippet.servers : []) {
    const table = entry.command ? "env" : "headers";
    entry[table] = { ...Object(entry[table]), ...secrets };
  }
  return withQuestions(snippet);
}

export function withQuestions(snippet: Snippet): Pasted {
  return { ...snippet, questions: inputsIn(snippet) };
}

async function readText(text: string, form: TypedServer["form"]): Promise<Snippet> {
  if (/^https?:\/\/\S+$/i.test(text.trim())) return { servers: [{ entry: { url: text.trim() } }], inputs: [] };
  // A quoted program, too, begins with a quotation mark.
  if (isSnippet(text) && !/^\s*"[^"]*"(?!\s*:)/.test(text)) return readSnippet(text);
  const commands = commandsIn(text);
  const adding = await Promise.all(commands.filter(isAddCommand).map(withReferences).map(readAddCommand));
  if (adding.length > 0) {
    return { servers: adding.flatMap((each) => each.servers), inputs: adding.flatMap((each) => each.inputs) };
  }
  if (form === "address") throw new UserError("A server's address begins with https:// or http://.");
  if (form === "snippet" && !/^\s*\$ /.test(text)) return readSnippet(text);
  if (commands[0]?.[0] === "/mcp") throw new UserError("That is typed inside an agent. Paste the snippet beside it.");
  if (commands.length > 1) throw new UserError("That is several commands. Give only the one that starts the server.");
  const words = withReferences(commands[0] ?? []);
  const start = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  if (start < 0) throw new UserError("Give the command that starts the server, as in `npx -y some-server`.");
  const env = start > 0 ? Object.fromEntries(words.slice(0, start).map((word) => word.split(/=(.*)/s, 2))) : undefined;
  const [command, ...args] = words.slice(start);
  return { servers: [{ entry: { command, args: args.length > 0 ? args : undefined, env } }], inputs: [] };
}

/** The names that they will have. All are checked first, so that a snippet is added whole or not at all. */
export function freeNames(home: Home, { servers }: Snippet, chosen: string, project?: Project): string[] {
  const taken = Object(
    (project ? new ProjectSettingsFile(project) : new SettingsFile(home)).read().settings?.mcpServers,
  );
  const names = servers.map(({ name = "" }) => servers.length === 1 && chosen ? chosen : plainName(name));
  for (const [index, name] of names.entries()) {
    if (name === "") throw new UserError("Give the server a name. Its tools' ids will begin with it.");
    checkServerName(name);
    if (Object.hasOwn(taken, name)) throw new UserError(`There is already a server "${name}". Choose another name.`);
    if (names.indexOf(name) < index) throw new UserError(`That adds "${name}" twice. Keep the one that you want.`);
  }
  return names;
}

/** Some snippets name a server "My Server", or by its repository's address. */
function plainName(name: string): string {
  return name.split("/").at(-1)!.trim().replace(/\s+/g, "-");
}

/** Changes nothing. Only for what the user has typed: an "op://" value is read from their password manager. */
export function draftPasted(
  { servers, inputs, questions }: Pasted,
  names: string[],
  answers: Record<string, string>,
  { isForProject = false } = {},
): Draft[] {
  const answerTo = ({ name, default: preset }: Input): string | undefined =>
    Object.hasOwn(answers, name) && answers[name].trim() || preset;
  const missing = questions.filter((input) => !answerTo(input)).map(({ name }) => name);
  if (missing.length > 0) throw new UserError(`It needs a value for ${missing.join(", ")}. Nothing was added.`);
  const wrong = questions.find((input) => input.choices.length > 0 && !input.choices.includes(answerTo(input)!));
  if (wrong) throw new UserError(`${wrong.name} is one of: ${wrong.choices.join(", ")}.`);

  return servers.map(({ entry }, index) =>
    draftServer(names[index], (keepAny) => {
      const keep: KeepSecret = (key, value) => keepAny(key, isForProject ? value : typedValue(value));
      const filled = questions.length === 0 ? entry : fillGaps(entry, inputs, (input, member) => {
        const typed = answerTo(input) ?? "";
        const answer = input.isPath ? wholePath(typed, isForProject) : typed;
        return input.isSecret && !/^\$\{\w+\}$/.test(answer) ? keep(member ?? input.name, answer) : answer;
      });
      return withoutSecrets(filled, keep);
    })
  );
}

/** No shell has read an answer, and the server starts in any agent's folder. A project's paths may start at its root. */
function wholePath(answer: string, isForProject: boolean): string {
  const isKept = isAbsolute(answer) || answer.includes("${") || (isForProject && !answer.startsWith("~"));
  return isKept ? answer : expandPath(answer);
}
