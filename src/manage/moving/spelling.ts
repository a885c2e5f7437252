import type { Agent } from "../../agents/agent.ts";
import { accidentalReference, referenceTo } from "../../agents/named_entry.ts";
import type { Template, TemplatePart } from "../../agents/variables.ts";
import { attempt, decodeText } from "../../base/files.ts";
import { ProblemError } from "../../base/problem.ts";
import type { Environment } from "../../home/dotenv.ts";
import { readDotenv } from "../../home/environment.ts";
import type { Home } from "../../home/home.ts";
import { plainValues, type ServerValues } from "../../home/server_values.ts";
import type { ServerEntry } from "../../servers/config/definition.ts";
import { readFile, storedValues, variablesNamedBy } from "../../servers/config/variables.ts";
import type { PlacedEntry } from "./entries.ts";

/** Turns our references into an agent's, or into their values. */
export class Spelling {
  readonly notes: string[] = [];
  /** Whether the entry gets a value that was kept apart from the definition. */
  getsSecret = false;
  readonly #stored: ServerValues;
  /** What only we know: its agent reads neither our files of values nor our `.env`. */
  readonly #values: Environment;

  constructor(
    home: Home,
    private readonly server: ServerEntry,
    private readonly placed: PlacedEntry,
    private readonly agentsOwn: string[],
  ) {
    this.#stored = storedValues(home, server);
    // For a named entry, the agent's own value has been winning over `.env`.
    const shared = Object.entries(readDotenv(home.dotenv).variables).filter(([name]) => !agentsOwn.includes(name));
    this.#values = { ...Object.fromEntries(shared), ...plainValues(this.#stored) };
    for (const [name, value] of Object.entries(this.#stored)) {
      if (typeof value === "string") continue;
      delete this.#values[name];
      this.notes.push(
        `${server.name} got ${name} from a command, whose output is not written down. Set ${name} where you start ${placed.agent.title}.`,
      );
    }
  }

  refusal(reason: string): ProblemError {
    const { config: file, agent } = this.placed;
    return new ProblemError({
      file,
      message: `Cannot write the server "${this.server.name}" for ${agent.title}: ${reason}.`,
      hint: "Write its entry by hand.",
    });
  }

  /** The stored values that the server gets without its definition naming them. */
  unnamedValues(): Environment {
    const named = variablesNamedBy(this.server.definition!);
    return this.values(Object.entries(plainValues(this.#stored)).filter(([name]) => !named.has(name)));
  }

  /** For values that were kept apart from the definition. */
  values(pairs: [string, string][]): Environment {
    return Object.fromEntries(pairs.map(([name, value]) => [name, this.#value(value, this.placed.agent)]));
  }

  /** The variable of the agent's environment that a template consists of, if it does. */
  variableIn([part, ...rest]: Template): string | undefined {
    const isWhole = rest.length === 0 && typeof part === "object" && "variable" in part && !part.fallback;
    return isWhole && !Object.hasOwn(this.#values, part.variable) ? part.variable : undefined;
  }

  table(pairs: [string, Template][]): Environment {
    return Object.fromEntries(pairs.map(([name, template]) => [name, this.text(template)]));
  }

  text(template: Template, agent: Agent = this.placed.agent): string {
    return template.map((part) => this.#part(part, agent)).join("");
  }

  #part(part: TemplatePart, agent: Agent): string {
    if (typeof part === "string") return this.#literal(part, agent);
    if ("workspace" in part) return agent.variables.builtIn?.includes("workspaceFolder") ? "${workspaceFolder}" : ".";
    if ("file" in part) {
      const content = attempt(() => decodeText(readFile(part.file)).trim());
      if (content === undefined) throw this.refusal(`${part.file} cannot be read`);
      return this.#value(content, agent);
    }
    const { variable, fallback } = part;
    if (Object.hasOwn(this.#values, variable)) return this.#value(this.#values[variable] || (fallback ?? ""), agent);
    const reference = referenceTo(agent, variable, fallback) ?? (fallback ? undefined : referenceTo(agent, variable));
    const isKnown = fallback !== undefined || variable in this.#stored || this.agentsOwn.includes(variable);
    if (reference && !isKnown && !Deno.env.has(variable)) {
      this.notes.push(
        `${this.server.name} needs ${variable}, which has no value here. Set it where you start ${agent.title}.`,
      );
    }
    if (reference) return reference;
    const value = Deno.env.get(variable) || fallback;
    if (value === undefined) {
      throw this.refusal(`it cannot refer to the variable ${variable}, which is not set here either`);
    }
    this.notes.push(
      `${agent.title} cannot refer to ${variable} there, so ${this.server.name} has the value that it has now.`,
    );
    return this.#value(value, agent);
  }

  #value(text: string, agent: Agent): string {
    this.getsSecret = true;
    return this.#literal(text, agent);
  }

  #literal(text: string, agent: Agent): string {
    if (accidentalReference(agent, text) === undefined) return text;
    throw this.refusal("it would take a part of one of the values for a variable");
  }
}
