import { setTimeout as pause } from "node:timers/promises";
import { Connection } from "../connection.ts";
import { privateMegabytes, withDescendants } from "../processes.ts";
import { Product } from "../product.ts";
import { realServers } from "../real_servers.ts";
import { heading, showTarget, showValue } from "../report.ts";
import { ARGUMENTS, idOf, range } from "../tools.ts";
import { User } from "../user.ts";
import { SETTLE_MS } from "./idle.ts";

const SESSIONS = 10;

export async function sessions(root: string): Promise<void> {
  heading("Ten sessions, each calling three of six real servers and five tool files");
  await using product = await Product.withTools(root, 200);
  await using stack = new AsyncDisposableStack();
  const servers = realServers(product.user);
  const mcpServers = Object.fromEntries(servers.map(({ name, command, args }) => [name, { command, args }]));
  product.user.save(".mcp/config.json", JSON.stringify({ mcpServers }));
  await product.run("check");
  const usedBy = (session: number): number[] => range(3).map((offset) => (session + offset) % servers.length);

  const relays: Connection[] = [];
  for (const session of range(SESSIONS)) {
    const connection = stack.use(await Connection.open(product.server));
    relays.push(connection);
    await connection.list();
    for (const { name, tool, sent } of usedBy(session).map((index) => servers[index])) {
      await connection.call(`${name}_${tool}`, sent);
    }
    for (const index of range(5, 5 * session)) await connection.call(idOf(index), ARGUMENTS);
  }

  // The same agents, launching all six themselves.
  const user = new User(root);
  const direct: Connection[] = [];
  for (const session of range(SESSIONS)) {
    for (const [index, { command, args, tool, sent }] of realServers(user).entries()) {
      const connection = stack.use(await Connection.open(user.launch(command, ...args)));
      direct.push(connection);
      await connection.list();
      if (usedBy(session).includes(index)) await connection.call(tool, sent);
    }
  }

  await pause(SETTLE_MS);
  const status = await product.status();
  const theirs = status.servers.flatMap(({ pid }) => withDescendants(pid));
  const all = [...relays.map(({ pid }) => pid), status.pid, product.hubPid()!].flatMap(withDescendants);
  const [everything, shared] = [new Set(all), theirs].map((pids) => privateMegabytes(...pids));
  const without = privateMegabytes(...direct.flatMap(({ pid }) => withDescendants(pid)));
  showValue("relays", privateMegabytes(...relays.map(({ pid }) => pid)), "MB");
  showValue("hub", privateMegabytes(product.hubPid()!), "MB");
  showValue("daemon", privateMegabytes(status.pid), "MB");
  showValue("our processes, with hosts and guards", everything - shared, "MB");
  showValue(`${status.servers.length} copies of servers`, shared, "MB");
  showValue(`going without us: ${direct.length} copies`, without, "MB");
  showTarget("our processes, of going without", (everything - shared) / without, "at most", 0.2);
  showTarget("everything, of going without", everything / without, "at most", 0.55);
}
