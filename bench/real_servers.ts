// Six of the reference servers, each with a call that needs no network.
import { join } from "node:path";
import { NPM_SERVERS, PEERS_FOLDER, SERVERS_PYTHON } from "./peers.ts";
import type { User } from "./user.ts";

export interface RealServer {
  name: string;
  command: string;
  args: string[];
  tool: string;
  sent: object;
}

export function realServers({ home }: User): RealServer[] {
  const onNode = (name: typeof NPM_SERVERS[number], ...args: string[]): Pick<RealServer, "command" | "args"> => ({
    command: "node",
    args: [join(PEERS_FOLDER, "node_modules/@modelcontextprotocol", `server-${name}`, "dist/index.js"), ...args],
  });
  const thought = { thought: "One.", thoughtNumber: 1, totalThoughts: 1, nextThoughtNeeded: false };
  new Deno.Command("git", { args: ["init", "-q", home], clearEnv: true, env: { PATH: Deno.env.get("PATH")! } })
    .outputSync();
  return [
    { name: "files", ...onNode("filesystem", home), tool: "list_allowed_directories", sent: {} },
    {
      name: "time",
      command: SERVERS_PYTHON,
      args: ["-m", "mcp_server_time"],
      tool: "get_current_time",
      sent: { timezone: "UTC" },
    },
    { name: "everything", ...onNode("everything"), tool: "echo", sent: { message: "a" } },
    {
      name: "git",
      command: SERVERS_PYTHON,
      args: ["-m", "mcp_server_git"],
      tool: "git_status",
      sent: { repo_path: home },
    },
    { name: "memory", ...onNode("memory"), tool: "read_graph", sent: {} },
    { name: "thinking", ...onNode("sequential-thinking"), tool: "sequentialthinking", sent: thought },
  ];
}
