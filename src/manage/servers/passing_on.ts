// Variables that servers need and would not get: those that Codex and Hermes hold back, and those that are in `.env`.
import type { Agent } from "../../agents/agent.ts";
import type { ConfigFile } from "../../agents/config.ts";
import { askForVariables, profilesOf, unaskedVariables } from "../../agents/connection.ts";
import { AGENTS } from "../../agents/registry.ts";
import { attempt } from "../../base/files.ts";
import { matcher } from "../../base/glob.ts";
import { shellWord } from "../../base/text.ts";
import { passedVariables, readDotenv, readDotenvs } from "../../home/environment.ts";
import type { Home } from "../../home/home.ts";
import { SettingsFile } from "../../home/settings.ts";
import { readState } from "../../home/state.ts";
import { definingProject } from "../../servers/config/definition.ts";
import { passedByOwner } from "../../servers/config/inheritance.ts";
import type { Server } from "../../servers/config/inventory.ts";
import { isUsualChoice, likelyVariables, NETWORK_VARIABLES } from "../../servers/config/likely_variables.ts";
import { storedNames, variablesUsedBy } from "../../servers/config/variables.ts";
import { projectHere } from "../../trust/project.ts";
import { type Plan, planEach } from "../plan.ts";
import { projectInventory, savedSettings, usersInventory } from "../sharing/saved.ts";

/** Makes our entry in each of these configs ask for the variables that its agent's borrowed servers probably read. */
export async function planAsking(home: Home, files: ConfigFile[] = connectedConfigs(home)): Promise<Plan> {
  const asking = files.filter(({ agent }) => agent.inherits.asks);
  const servers = asking.length > 0 ? await serversHere(home) : [];
  const plan = await planEach(asking.flatMap((file) => [file, ...profilesOf(file)]), async (file) => {
    const names = await unaskedVariables(file, variablesFor(home, file.agent, servers));
    const description = `Have ${file.agent.title} pass on ${names.join(", ")}: add to our entry in ${file.config}`;
    return { actions: names.length > 0 ? [{ description, apply: () => askForVariables(home, file, names) }] : [] };
  });
  // A config that cannot be read is reported by whatever connects its agent.
  return { actions: plan.actions };
}

/** A sentence for each server that probably reads a variable which is in `.env` alone, where servers do not look. */
export async function unreachedInDotenv(home: Home): Promise<{ detail: string; fix: string }[]> {
  const { settings } = new SettingsFile(home).read();
  return (await serversHere(home)).filter(({ shared }) => shared).flatMap(({ origin }) => {
    const projects = definingProject(origin)?.dotenv;
    const { variables } = readDotenvs(home, projects);
    const passed = passedVariables(settings, variables);
    const kept = Object.keys(variables).filter((name) => !(name in passed));
    const given = [...variablesUsedBy(origin.definition), ...storedNames(home, origin)];
    const names = likelyVariables(origin, kept).filter((name) => kept.includes(name) && !given.includes(name));
    const file = projects && names.some((name) => name in readDotenv(projects).variables) ? projects : home.dotenv;
    const detail = `The server "${origin.name}" may need ${names.join(", ")}, which ${file} gives to tool files only`;
    return names.length > 0
      ? [{ detail, fix: `mcp-discovery server set ${[origin.name, ...names].map(shellWord).join(" ")}` }]
      : [];
  });
}

function connectedConfigs(home: Home): ConfigFile[] {
  const { agents } = readState(home);
  return AGENTS.flatMap((agent) => agents[agent.name] ? [{ agent, config: agents[agent.name].config }] : []);
}

/** The user's, and those of the current folder's project. */
async function serversHere(home: Home): Promise<Server[]> {
  if (!attempt(() => savedSettings(home))) return [];
  const project = projectHere(home);
  const projects = project && await projectInventory(home, project);
  const users = await usersInventory(home);
  return [...users.servers, ...projects?.servers ?? []];
}

function variablesFor(home: Home, agent: Agent, servers: Server[]): string[] {
  const shell = Deno.env.toObject();
  const inDotenv = readDotenv(home.dotenv).variables;
  const lent = servers.filter(({ shared }) => shared && !shared.owners.includes(agent.name));
  const needed = lent.flatMap(({ origin }) => {
    const likely = Object.fromEntries(likelyVariables(origin, Object.keys(shell)).map((name) => [name, ""]));
    const stored = storedNames(home, origin);
    return [
      ...variablesUsedBy(origin.definition).filter((name) => !(name in inDotenv)),
      ...Object.keys(passedByOwner(origin, likely)),
    ]
      .filter((name) => !stored.includes(name));
  });
  // These are for servers that are shared later, with no command of ours to notice.
  const usual = Object.keys(shell).filter((name) => isUsualChoice(name) || NETWORK_VARIABLES.includes(name));
  const isPassedAnyway = matcher(agent.inherits.only ?? []);
  return [...new Set([...needed, ...usual])].filter((name) => !isPassedAnyway(name.toUpperCase()) && name !== "PWD")
    .sort();
}
