// A user who has lived with the released program: agents, shared skills and servers, a package, settings and calls.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { parse as parseYaml } from "yaml";
import { toolFile } from "../support/sandbox.ts";
import { MockServer, saveSkill, snapshot } from "../support/sharing.ts";
import { pythonPath, runFrom } from "./support.ts";

/** By agent: its config, and how to read its servers from that. */
const CONFIGS = {
  "claude-code": [".claude.json", (text) => parseJsonc(text).mcpServers],
  codex: [".codex/config.toml", (text) => getStaticTOMLValue(parseTOML(text)).mcp_servers],
  cursor: [".cursor/mcp.json", (text) => parseJsonc(text).mcpServers],
  hermes: [".hermes/config.yaml", (text) => parseYaml(text).mcp_servers],
};

export const AGENTS = Object.keys(CONFIGS);

const SETTINGS = `// Mine
{
  "version": 1,
  "tools_dirs": ["~/.mcp/tools", "~/team tools"],
  "pass_env": ["REGION"],
  "agents": { "hermes": { "allowed_tools": ["greet", "mock_*"] } }
}
`;

const GREETING_TOOLS = `/** Greets. @mcpTool */
export const greet = (name: string): string => \`\${Deno.env.get("GREETING")}, \${name}\`;
/** Calls another tool. @mcpTool */
export const relay = (context: ToolContext) => context.call("greet", { name: "Bo" });
`;

/** The user's own files, and none of the program's or Deno's. */
export const usersFiles = (box) => snapshot(box.userHome, (path) => path === ".mcp" || path === ".cache");

/** How an agent launches us, as its config says. */
export function entryOf(box, agent) {
  const [path, serversIn] = CONFIGS[agent];
  const { command, args, env } = serversIn(Deno.readTextFileSync(join(box.userHome, path)))["mcp-discovery"];
  return { command, args, cwd: box.project, env: { ...box.env, ...env } };
}

export function saveUsersFiles(box) {
  const mock = new MockServer(box, "mock").entry({ env: { WORD: "${GREETING}" } });
  const save = (agent, text) => box.save(join(box.userHome, CONFIGS[agent][0]), text);
  save("claude-code", JSON.stringify({ numStartups: 3, mcpServers: { mock } }, null, 2));
  save("codex", `# Mine\r\nmodel   = "any"\r\n\r\n[mcp_servers.git]\r\ncommand = 'git-mcp' # keep\r\n`);
  save("cursor", `{\n\t"mcpServers": {}\n}`);
  save("hermes", "# Mine\nmodel:\n    default: 'any'  # keep\n");
  saveSkill(box, ".claude/skills/review");
  saveSkill(box, ".hermes/skills/research/papers");
  box.save(join(box.userHome, "team tools", "tool_team.ts"), toolFile("team"));
}

/** Has the program in `folder` make the home. */
export async function makeHome(box, folder) {
  async function ok(...args) {
    const { code, stdout, stderr } = await runFrom(box, folder, ...args);
    assert.equal(code, 0, stdout + stderr);
  }
  box.env.PATH = `${dirname(pythonPath())}:${box.env.PATH}`;
  box.configure(SETTINGS);
  Deno.chmodSync(box.save(join(box.home, ".env"), "# Mine\nGREETING='Good day'\n"), 0o600);
  box.save("tool_greet.ts", GREETING_TOOLS);
  box.save("tool_confined.ts", toolFile("confined", undefined, "// @permissions read=."));
  box.save("tool_off.ts", toolFile("off"));
  box.save(
    "tool_snake.py",
    `from mcp_sdk import mcp_tool\n\n@mcp_tool\ndef snake() -> str:\n    "Hisses."\n    return "snake"\n`,
  );
  box.save("tool_broken.ts", "export const = ;\n");
  const packed = box.save(join(box.project, "tool_packed.ts"), toolFile("packed"));
  const skill = saveSkill(box, "../project/tidying");

  await ok("setup", "--yes");
  await ok("package", "pack", packed, skill, "--name", "kit", "--version", "1.0.0");
  await ok("package", "push", "kit-1.0.0.mcp.tgz", "registry");
  await ok("package", "install", "kit", "--from", "registry", "--yes");
  await ok("share", "skills", "--all");
  await ok("share", "servers", "mock");
  await ok("disable", "off");
  await ok("disable", "team", "--agent", "cursor");
  await ok("call", "greet", "--args", `{"name":"Ada"}`);
  assert.equal((await runFrom(box, folder, "call", "greet")).code, 1);
}
