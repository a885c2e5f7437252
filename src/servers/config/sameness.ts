// Which entries, in the user's list and in agents' configs, are one server.
import type { VariablesFile } from "../../agents/dialect.ts";
import type { Template } from "../../agents/variables.ts";
import { attempt } from "../../base/files.ts";
import type { Environment } from "../../home/dotenv.ts";
import { fingerprint, type ServerEntry } from "./definition.ts";
import { readDotenv } from "../../home/environment.ts";
import type { Home } from "../../home/home.ts";
import { plainValues } from "../../home/server_values.ts";
import { readVariables, storedValues, variablesNamedBy } from "./variables.ts";
import { isOwn } from "./own_list.ts";
import { spell } from "./summary.ts";

/** Two of the user's own stay apart even if they are the same. A named entry whose server has gone is left out. */
export function groupSame(entries: ServerEntry[], home: Home | undefined): ServerEntry[][] {
  const groups = [...Map.groupBy(entries.filter(({ pointsTo }) => pointsTo === undefined), sameness).values()].flatMap(
    (same) => {
      const [, ...further] = same.filter(isOwn);
      return [same.filter((entry) => !further.includes(entry)), ...further.map((entry) => [entry])];
    },
  );
  const own = groups.filter((same) => same.some(isOwn));
  const named = Map.groupBy(entries, ({ pointsTo }) => pointsTo);
  for (const same of own) same.push(...named.get(same.find(isOwn)!.name) ?? []);
  const agents = groups.filter((same) => !own.includes(same));
  return home && own.length > 0 && agents.length > 0 ? joinAdopted(home, own, agents) : [...own, ...agents];
}

/** Each agent runs a plugin from its own copy, so the definitions of one plugin's server differ by their paths. */
function sameness(entry: ServerEntry): string {
  const { plugin, name, definition, identity } = entry;
  if (!plugin || definition?.transport !== "stdio") return identity + accountName(entry);
  // A package's server whose name was taken has its plugin's name in front.
  return `${plugin}/${name.startsWith(`${plugin}-`) ? name.slice(plugin.length + 1) : name}`;
}

/** A sign-in belongs to a name, so two names at one address may be two accounts. */
function accountName({ name, definition }: ServerEntry): string {
  return definition && definition.transport !== "stdio" && !definition.headers.authorization ? name.toLowerCase() : "";
}

/** `adopt` and `server add` store secrets apart, so our entry has a reference where an agent's has the value. */
function joinAdopted(home: Home, own: ServerEntry[][], agents: ServerEntry[][]): ServerEntry[][] {
  const ours = readDotenv(home.dotenv).variables;
  const ownByValues = new Map(
    own.toReversed().flatMap((same) => {
      const entry = same.find(isOwn)!;
      const stored = attempt(() => plainValues(storedValues(home, entry))) ?? {};
      // `server export` also writes the values that the server gets without naming them.
      return [{}, stored].map((exported) => [writtenOut(entry, { ...ours, ...stored }, exported), same] as const);
    }),
  );
  const matchOf = (entry: ServerEntry): ServerEntry[] | undefined =>
    ownByValues.get(writtenOut(entry, { ...variablesIn(entry.variablesFile), ...ours }));
  const unmatched: ServerEntry[][] = [];
  for (const same of agents) {
    const first = matchOf(same[0]);
    // Two agents may fill in the same words differently, and then we have a copy for each.
    if (first) same.forEach((entry) => (matchOf(entry) ?? first).push(entry));
    else unmatched.push(same);
  }
  return [...own, ...unmatched];
}

function variablesIn(file: VariablesFile | undefined): Environment {
  return attempt(() => file && readVariables(file).variables) ?? {};
}

/** An entry's identity with these variables' values in place of their names. */
function writtenOut(entry: ServerEntry, variables: Environment, exported: Environment = {}): string {
  const { definition, identity } = entry;
  if (!definition) return identity;
  const text = (template: Template = []): string =>
    spell(template.map((part) => {
      if (typeof part === "string" || !("variable" in part)) return part;
      return Object.hasOwn(variables, part.variable)
        ? variables[part.variable]
        : { ...part, fallback: part.fallback || undefined };
    }));
  const table = (values: Record<string, Template>): Environment =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, text(value)]));
  if (definition.transport !== "stdio") {
    return fingerprint([definition.transport, text(definition.url), table(definition.headers), accountName(entry)]);
  }
  const { command, args, env, cwd, envFile } = definition;
  const named = variablesNamedBy(definition);
  const unnamed = Object.fromEntries(Object.entries(exported).filter(([name]) => !named.has(name)));
  return fingerprint([text(command), args.map(text), { ...table(env), ...unnamed }, text(cwd), text(envFile)]);
}
