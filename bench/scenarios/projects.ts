import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Launch } from "../../src/process/process_tree.ts";
import { Connection } from "../connection.ts";
import { emptyProcess, interleave, spawnToList } from "../measure.ts";
import { sdkServer } from "../peers.ts";
import { Product } from "../product.ts";
import { heading, showSamples, showTarget } from "../report.ts";
import { idOf, range, typeScriptTool } from "../tools.ts";

const USERS_TOOLS = 200;
const PROJECT_TOOLS = 20;
const SERVER_TOOLS = 5;
/** The daemon closes a project three seconds after its last session. */
const CLOSING_MS = 4000;

export async function projects(root: string): Promise<void> {
  heading(
    `Spawn to list in a trusted project with ${PROJECT_TOOLS} tools, a server and a skill, over ${USERS_TOOLS} tools`,
  );
  await using product = await Product.withTools(root, USERS_TOOLS);
  const server = sdkServer(root, SERVER_TOOLS);
  const [open, closed] = [
    await trustedProject(product, "open", server),
    await trustedProject(product, "closed", server),
  ];
  // It keeps the hub running too.
  await using _other = await Connection.open(open);
  const count = USERS_TOOLS + PROJECT_TOOLS + SERVER_TOOLS;
  const series = await interleave({ rounds: 11 }, {
    "E": emptyProcess(root),
    // Each starts on a quiet machine, as the last must.
    "in no project": () => pause(CLOSING_MS / 3).then(spawnToList(product.server, USERS_TOOLS)),
    "in one that another session has open": () => pause(CLOSING_MS / 3).then(spawnToList(open, count)),
    "in one that was closed": () => pause(CLOSING_MS / 3).then(spawnToList(closed, count)),
  });
  showSamples(series);
  const added = (name: keyof typeof series): number => (series[name].p50 - series["in no project"].p50) / series.E.p50;
  showTarget("an open project adds, in E", added("in one that another session has open"), "at most", 1);
  showTarget("a closed project adds, in E", added("in one that was closed"), "at most", 1);
}

/** Gives the launch of `serve` in a subfolder of it. */
async function trustedProject(product: Product, name: string, { command, args }: Launch): Promise<Launch> {
  const save = (path: string, text: string): string => product.user.save(join(name, path), text);
  for (const index of range(PROJECT_TOOLS, USERS_TOOLS)) {
    save(`.mcp/tools/tool_${idOf(index)}.ts`, typeScriptTool(index));
  }
  save(".mcp/config.json", JSON.stringify({ mcpServers: { db: { command, args } } }));
  save(".mcp/skills/style/SKILL.md", "---\nname: style\ndescription: How to write here.\n---\n");
  save("src/main.ts", "");
  const cwd = join(product.user.home, name, "src");
  await product.run("trust", "--yes", cwd);
  return { ...product.server, cwd };
}
