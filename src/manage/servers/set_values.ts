// Stores values for one server alone.
import { UserError } from "../../base/problem.ts";
import type { Home } from "../../home/home.ts";
import { readValues, type ServerValues, typedValue } from "../../home/server_values.ts";
import { candidateOf, definingProject, type Definition, type ServerEntry } from "../../servers/config/definition.ts";
import { storedNames, valuesFileOf, variablesNamedBy } from "../../servers/config/variables.ts";
import { readState } from "../../home/state.ts";
import { readAll, type Server } from "../../servers/config/inventory.ts";
import { projectOwners } from "../../servers/config/project_owners.ts";
import { distrust } from "../../trust/admit.ts";
import type { Project } from "../../trust/project.ts";
import { findServer } from "./find_server.ts";
import { editList } from "./own_servers.ts";

/** The server that a name means here. A value that is meant for a project's is never stored for the user's namesake. */
export async function findServerToSet(home: Home, name: string, project: Project | undefined): Promise<Server> {
  const { entries } = await readAll(project ? projectOwners(home, readState(home), project) : []);
  const projects = entries.find((entry) => entry.name === name && entry.isEnabled && definingProject(entry));
  if (projects && distrust(candidateOf(projects), home)) {
    throw new UserError(
      `This project has its own "${name}", which is not trusted yet. Nothing was changed.\n` +
        "  Run `mcp-discovery trust` first. For a server of yours, run this outside the project.",
    );
  }
  return await findServer(home, name, project);
}

export interface SetValues {
  file: string;
  /** The names that they are stored under. */
  variables: string[];
  /** A copy of the file as it was, if a value has been replaced or removed. */
  backup?: string;
}

/** Undefined removes a value. A key is a variable, or the name of one of the entry's own variables or headers. */
export function setServerValues(home: Home, entry: ServerEntry, given: Partial<ServerValues>): SetValues {
  const project = definingProject(entry);
  // A value that is stored under the key itself wins over the one that the key refers to.
  const stored = storedNames(home, entry);
  const nameFor = (key: string, isRemoved: boolean): string => {
    if (stored.includes(key)) return key;
    return isRemoved ? referenceFor(key, entry.definition) ?? key : variableFor(key, entry);
  };
  const changes = Object.entries(given).map(([key, value]) =>
    [nameFor(key, value === undefined), value && typedValue(value)] as const
  );
  if (project && changes.some(([, value]) => typeof value === "object")) {
    throw new UserError("A project's server cannot take a value from a command. Give the value itself.");
  }
  const result: SetValues = { file: valuesFileOf(home, entry), variables: changes.map(([name]) => name) };
  editList(home, project, (list, files) => {
    const values = { ...readValues(result.file) };
    if (result.variables.some((name) => name in values)) result.backup = files.backUp(result.file);
    for (const [name, value] of changes) {
      if (value !== undefined) values[name] = value;
      else if (Object.hasOwn(values, name)) delete values[name];
      else throw new UserError(`No ${name} is stored for "${entry.name}". Nothing was changed.`);
    }
    files.saveValues(result.file, values);
    return list;
  });
  return result;
}

/** A mistyped name is stored beside the value that it was meant to replace, which would then stay in use unnoticed. */
export function furtherVariablesNote({ definition }: ServerEntry, variables: string[]): string | undefined {
  const named = definition ? [...variablesNamedBy(definition)] : [];
  const further = variables.filter((variable) => !named.includes(variable));
  if (named.length === 0 || further.length < variables.length) return undefined;
  return `The server gets ${further.join(", ")} as well as ${named.join(", ")}, which this did not change.`;
}

/** The name to store a key's value under. Throws a `UserError` if the server could never get it. */
export function variableFor(key: string, { name, definition }: ServerEntry): string {
  const named = definition ? variablesNamedBy(definition) : new Set<string>();
  const variable = referenceFor(key, definition) ?? key;
  if (definition && definition.transport !== "stdio" && !named.has(variable)) {
    const choice = named.size > 0 ? `It refers to ${[...named].join(", ")}. For another` : "First";
    throw new UserError(
      `The remote server "${name}" would not get ${key}.\n  ${choice}, put \${NAME} in its address or a header.`,
    );
  }
  if (/^[A-Za-z_][\w.-]*$/.test(variable)) return variable;
  // It is not quoted back, as it may be the secret itself.
  throw new UserError(`A variable's name has letters, digits and "_", and does not begin with a digit.`);
}

/** With `"env": { "TOKEN": "${DB_TOKEN}" }`, TOKEN means DB_TOKEN. */
function referenceFor(key: string, definition: Definition | undefined): string | undefined {
  if (!definition || variablesNamedBy(definition).has(key)) return undefined;
  const [only, ...rest] =
    (definition.transport === "stdio" ? definition.env[key] : definition.headers[key.toLowerCase()]) ?? [];
  return rest.length === 0 && typeof only === "object" && "variable" in only ? only.variable : undefined;
}
