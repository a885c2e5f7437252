// The main job, start to finish, in a throwaway home.
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const dist = join(import.meta.dirname!, "..", "dist");
const userHome = Deno.makeTempDirSync({ prefix: "mcp-discovery-demo-" });
const env = { HOME: userHome, USERPROFILE: userHome, PATH: Deno.env.get("PATH") ?? "" };
const program = ["run", "-A", "--config", join(dist, "deno.json"), join(dist, "main.js")];
const toolPath = join(userHome, ".mcp", "tools", "tool_greet.ts");

const tool = (greeting: string): string =>
  `/**
 * Greet someone.
 * @param name Who to greet.
 * @mcpTool
 */
export function greet(name: string): string {
  return \`${greeting}, \${name}!\`;
}
`;

async function run(command: string): Promise<void> {
  console.log(`\n$ mcp-discovery ${command}`);
  const child = new Deno.Command(Deno.execPath(), { args: [...program, command], env, clearEnv: true }).spawn();
  if (!(await child.status).success) throw new Error(`${command} failed`);
}

async function connect(name: string): Promise<{ name: string; client: Client; notified: Promise<void> }> {
  const client = new Client({ name, version: "1" });
  const notified = new Promise<void>((resolve) =>
    client.setNotificationHandler("notifications/tools/list_changed", () => resolve())
  );
  await client.connect(new StdioClientTransport({ command: Deno.execPath(), args: [...program, "serve"], env }));
  const { tools } = await client.listTools();
  console.log(`${name} is connected, and sees: ${tools.map((tool) => tool.name).join(", ")}`);
  return { name, client, notified };
}

const clients: Awaited<ReturnType<typeof connect>>[] = [];

async function callFromAll(expected: string): Promise<void> {
  for (const { name, client } of clients) {
    const [block] = (await client.callTool({ name: "greet", arguments: { name } })).content;
    const text = block.type === "text" ? block.text : block.type;
    console.log(`${name} calls greet: ${text}`);
    if (!text.startsWith(expected)) throw new Error(`Expected "${expected}"`);
  }
}

try {
  await run("start");
  console.log();
  for (const name of ["Client A", "Client B"]) clients.push(await connect(name));

  console.log(`\nSaving ${toolPath}:\n\n${tool("Hello")}`);
  const saved = performance.now();
  Deno.writeTextFileSync(toolPath, tool("Hello"));
  await Promise.all(clients.map(({ notified }) => notified));
  console.log(`Both clients were notified after ${Math.round(performance.now() - saved)} ms.`);
  await callFromAll("Hello");

  console.log(`\nChanging "Hello" to "Welcome", and calling at once:`);
  Deno.writeTextFileSync(toolPath, tool("Welcome"));
  await callFromAll("Welcome");
} finally {
  await Promise.all(clients.map(({ client }) => client.close()));
  await run("stop");
  Deno.removeSync(userHome, { recursive: true });
}
