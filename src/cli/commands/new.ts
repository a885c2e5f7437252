import { join } from "node:path";
import { UserError } from "../../base/problem.ts";
import { snakeCase } from "../../base/text.ts";
import { Toolbox } from "../../session/toolbox.ts";
import { type Command, UsageError } from "../command.ts";
import { reachDaemon } from "../daemon_access.ts";
import { print } from "../output.ts";

export const command: Command<{ python?: boolean }> = {
  summary: "Write a working tool to start from",
  args: [{ name: "<name>", help: "the tool's id, such as word_count" }],
  options: [{ flags: "--python", help: "write it in Python instead of TypeScript" }],
  async run({ home, args: [name], options }) {
    const isPython = options.python || name.endsWith(".py");
    const id = snakeCase(name.replace(/^tool_|\.(ts|py)$/g, "")).replace(/[-\s]+/g, "_");
    if (!/^[a-z]\w{0,63}$/.test(id) || id.startsWith("discovery_")) {
      throw new UsageError(
        `"${name}" cannot be a tool's name. Use up to 64 ASCII letters, digits and _, starting with a letter but not with discovery_.`,
      );
    }
    const daemon = await reachDaemon(home);
    await daemon.refresh();
    const { tools, disabledTools } = daemon.catalog();
    const holder = [...tools, ...disabledTools].find((tool) => tool.id === id);
    if (holder) throw new UserError(`${holder.source} already has a tool "${id}". Edit it, or choose another name.`);

    const folder = new Toolbox(daemon, {}).toolsFolder();
    const path = join(folder, `tool_${id}.${isPython ? "py" : "ts"}`);
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    try {
      Deno.writeTextFileSync(path, (isPython ? pythonTemplate : typeScriptTemplate)(id), {
        createNew: true,
        mode: 0o644,
      });
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
      throw new UserError(`${path} already exists. Edit it, or choose another name.`);
    }
    print(`Created ${path}\nTry it: mcp-discovery call ${id} --args '{"name": "Ada"}'`);
  },
};

/** The tag carries the id, since an id such as `delete` could not be a function's name. */
function typeScriptTemplate(id: string): string {
  return `/**
 * Greet someone. Agents read this text to decide when to call the tool.
 * @param name Who to greet.
 * @param excited End with an exclamation mark.
 * @mcpTool ${id}
 */
export function run(name: string, excited = false): string {
  return \`Hello, \${name}\${excited ? "!" : "."}\`;
}
`;
}

/** Python's keywords, and the names that the template itself needs. */
const TAKEN_IN_PYTHON = `and as assert async await break class continue def del elif else except finally for from global
  if import in is lambda nonlocal not or pass raise return try while with yield mcp_tool str bool`.split(/\s+/);

function pythonTemplate(id: string): string {
  const isTaken = TAKEN_IN_PYTHON.includes(id);
  return `from mcp_sdk import mcp_tool


@mcp_tool${isTaken ? `(id="${id}", name="${id}")` : ""}
def ${id}${isTaken ? "_" : ""}(name: str, excited: bool = False) -> str:
    """Greet someone. Agents read this text to decide when to call the tool.

    Args:
        name: Who to greet.
        excited: End with an exclamation mark.
    """
    return f"Hello, {name}{'!' if excited else '.'}"
`;
}
