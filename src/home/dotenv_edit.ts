// Adds a server's variables to `.env` and takes them out again. The rest of the file stays as it is.
import { decodeForEditing } from "../base/editable_text.ts";
import { readBounded } from "../base/file_cache.ts";
import { attempt, decodeText, targetOf, unlessMissing, writeAtomically } from "../base/files.ts";
import { isError, UserError } from "../base/problem.ts";
import { type Environment, parseDotenv } from "./dotenv.ts";
import type { Home } from "./home.ts";

/** Nothing is written until `save`. Use one inside `editSettings`, whose lock then covers this file too. */
export class DotenvEdit {
  readonly #original: string;
  #text: string;

  constructor(private readonly home: Pick<Home, "dotenv">) {
    const { mark, text } = decodeForEditing(unlessMissing(() => Deno.readFileSync(home.dotenv)), home.dotenv);
    this.#original = this.#text = mark + text;
  }

  get variables(): Environment {
    return read(this.#text).variables;
  }

  /** Gives the name that holds the value: `wanted`, with a number if that holds another. */
  add(wanted: string, value: string, server: string): string {
    const { variables } = this;
    let name = wanted;
    for (let count = 2; Object.hasOwn(variables, name) && variables[name] !== value; count++) {
      name = `${wanted}_${count}`;
    }
    if (Object.hasOwn(variables, name)) return name;

    const newline = /\r\n/.test(this.#text) ? "\r\n" : "\n";
    const start = this.#text + (/(^\ufeff?|\n)$/.test(this.#text) ? "" : newline);
    // The format has no escapes to speak of, so take the first spelling that reads back as it should.
    const spellings = [`'${value}'`, `"${value.replaceAll("\n", "\\n")}"`, `\`${value}\``];
    const expected = JSON.stringify({ ...variables, [name]: value });
    const text = [...PLAIN.test(value) ? [value] : [], ...spellings].filter((each) => !/[\r\n]/.test(each))
      .map((each) => `${start}${name}=${each}${commentFor(server)}${newline}`)
      .find((each) => JSON.stringify(read(each).variables) === expected);
    if (text === undefined) {
      const [mistake] = read(this.#text).problems.filter(isError);
      const cause = mistake ? `line ${mistake.line} has a mistake` : "it is too long, or has every kind of quote";
      throw new UserError(`Cannot add ${name} to ${this.home.dotenv}: ${cause}. Nothing was changed.`);
    }
    this.#text = text;
    return name;
  }

  /** Removes what was added for a server, except the variables that are still in use. Gives their names. */
  remove(server: string, isUsed: (name: string) => boolean): string[] {
    const removed: string[] = [];
    this.#text = this.#text.replace(
      new RegExp(`(?<=^\ufeff?)(\\w+)=.*${RegExp.escape(commentFor(server))}(\r?\n|$)`, "gm"),
      (line, name) => {
        if (isUsed(name)) return line;
        removed.push(name);
        return "";
      },
    );
    return removed;
  }

  save(): void {
    if (this.#text !== this.#original) writeAtomically(targetOf(this.home.dotenv), this.#text, { durable: true });
  }
}

/** The names of the variables that were added for one server or another. Only the comment on a line says so. */
export function serversVariables(dotenv: string): Set<string> {
  const text = attempt(() => decodeText(readBounded(dotenv))) ?? "";
  const lines = text.split(/\r\n?|\n/).filter((line) => line.includes(COMMENT));
  return new Set(Object.keys(read(lines.join("\n")).variables));
}

const COMMENT = "# For the server ";
const PLAIN = /^[\w.,:/@%+=~-]+$/;

function commentFor(server: string): string {
  return ` ${COMMENT}${server.replace(/[^\w .-]/g, "_")}`;
}

function read(text: string): ReturnType<typeof parseDotenv> {
  return parseDotenv(new TextEncoder().encode(text), ".env");
}
