import { didYouMean } from "../../base/nearest.ts";
import { formatProblem, UserError } from "../../base/problem.ts";
import type { Home } from "../../home/home.ts";
import type { Server } from "../../servers/config/inventory.ts";
import type { Project } from "../../trust/project.ts";
import { projectInventory, usersInventory } from "../sharing/saved.ts";

/** The server that a name means in a project, or outside any. Throws a `UserError` if there is none. */
export async function findServer(home: Home, name: string, project: Project | undefined): Promise<Server> {
  const projects = project && await projectInventory(home, project);
  const users = await usersInventory(home);
  const servers = [...projects?.servers ?? [], ...users.servers];
  const named = servers.filter(({ entries }) => entries.some((entry) => entry.name === name));
  const server = named.find(({ shared }) => shared?.reference.name === name) ?? named[0];
  if (server) return server;
  const suggestion = didYouMean(name, servers.map(({ origin }) => origin.name));
  const message = `There is no server "${name}".${suggestion || " See `mcp-discovery server list`."}`;
  throw new UserError([message, ...users.unreadable.map(formatProblem)].join("\n"));
}
