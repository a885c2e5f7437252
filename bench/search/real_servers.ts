// `deno run -A bench/search/real_servers.ts DIR` installs real MCP servers in DIR, lists their tools, and writes
// DIR/real.json for `deno task bench search`. No tool is called, and the keys are dummies.
import { join, resolve } from "node:path";
import { Connection } from "../connection.ts";
import { User } from "../user.ts";
import type { LabelledSet } from "./labelled_set.ts";
import labels from "./real_queries.json" with { type: "json" };

const NPM_PACKAGES = [
  "@amap/amap-maps-mcp-server@0.0.8",
  "@modelcontextprotocol/server-filesystem@2026.8.31",
  "@modelcontextprotocol/server-github@2025.4.8",
  "@modelcontextprotocol/server-google-maps@0.6.2",
  "@modelcontextprotocol/server-memory@2026.8.31",
  "@modelcontextprotocol/server-slack@2025.4.25",
  "@notionhq/notion-mcp-server@2.5.2",
  "@playwright/mcp@0.0.86",
  "chrome-devtools-mcp@1.11.0",
];
const PYTHON_PACKAGES = ["mcp-server-git==2026.10.19", "mcp-server-time==2026.10.19"];
const SERVERS: Record<string, string[]> = {
  amap: ["node_modules/.bin/mcp-amap"],
  chrome: ["node_modules/.bin/chrome-devtools-mcp"],
  filesystem: ["node_modules/.bin/mcp-server-filesystem", "."],
  git: ["v/bin/mcp-server-git"],
  github: ["node_modules/.bin/mcp-server-github"],
  google: ["node_modules/.bin/mcp-server-google-maps"],
  memory: ["node_modules/.bin/mcp-server-memory"],
  notion: ["node_modules/.bin/notion-mcp-server"],
  playwright: ["node_modules/.bin/playwright-mcp"],
  slack: ["node_modules/.bin/mcp-server-slack"],
  time: ["v/bin/mcp-server-time"],
};
const KEYS = ["AMAP_MAPS_API_KEY", "GOOGLE_MAPS_API_KEY", "SLACK_BOT_TOKEN", "SLACK_TEAM_ID"];
const VARIABLES = Object.fromEntries(KEYS.map((name) => [name, "dummy"]));

const folder = resolve(Deno.args[0]);
Deno.mkdirSync(folder, { recursive: true });
const installs = [
  ["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", ...NPM_PACKAGES],
  ["python3", "-m", "venv", join(folder, "v")],
  [join(folder, "v/bin/pip"), "install", "--quiet", ...PYTHON_PACKAGES],
];
for (const [command, ...args] of installs) {
  const { success } = new Deno.Command(command, { args, stderr: "inherit" }).outputSync();
  if (!success) throw new Error(`Cannot install the servers: ${command} failed.`);
}

const offline = join(import.meta.dirname!, "../../tests/support/loopback_only.sh");
const set: LabelledSet = { ...labels, tools: [] };
for (const [server, [program, ...args]] of Object.entries(SERVERS)) {
  const launch = new User(folder).launch("bash", offline, join(folder, program), ...args);
  await using connection = await Connection.open({ ...launch, env: { ...launch.env, ...VARIABLES } });
  for (const { name, title, description, inputSchema } of await connection.list()) {
    set.tools.push({ id: `${server}_${name}`, name: title, description, input_schema: inputSchema, server });
  }
}
Deno.writeTextFileSync(join(folder, "real.json"), JSON.stringify(set));
