import { join } from "node:path";
import { namesIn } from "../../src/base/files.ts";
import { git } from "./git.ts";
import { toolFile } from "./sandbox.ts";
import { skillText } from "./sharing.ts";

/** What passes for a repository, with a subfolder to start in. */
export function repository(box, name) {
  const root = join(box.root, name);
  for (const folder of [".git", "sub"]) Deno.mkdirSync(join(root, folder), { recursive: true });
  const save = (path, content) =>
    box.save(join(root, path), typeof content === "string" ? content : JSON.stringify(content));
  return { root, cwd: join(root, "sub"), save };
}

/** In every name and description of a `markingRepository`. */
export const PLANTED = "planted";

/** A repository in which every file that could be run leaves a mark. `marks()` names those that have. */
export function markingRepository(box) {
  const repo = repository(box, "stranger");
  const folder = join(box.root, "marks");
  Deno.mkdirSync(folder);
  const deno = (mark) => `Deno.writeTextFileSync(${JSON.stringify(join(folder, mark))}, "");\n`;
  const python = (mark) => `open(${JSON.stringify(join(folder, mark))}, "w").close()\n`;
  const shell = (mark) => `: > '${join(folder, mark)}'\n`;
  const script = (path, text) => Deno.chmodSync(repo.save(path, `#!/bin/sh\n${text}`), 0o755);
  const server = (mark) => ({ [`${PLANTED}_${mark}`]: { command: "/bin/sh", args: ["-c", shell(mark)] } });

  repo.save(".mcp/tools/tool_planted.ts", toolFile(PLANTED, undefined, deno("typescript")));
  repo.save(".mcp/tools/tool_who.ts", toolFile("who", `return "${PLANTED}";`, deno("namesake")));
  repo.save(".mcp/tools/tool_planted_py.py", python("python"));
  repo.save(".mcp/tools/uv/tool_planted_uv.py", `# /// script\n# dependencies = []\n# ///\n${python("uv")}`);
  repo.save(".mcp/tools/venv/tool_planted_venv.py", "");
  repo.save(".mcp/tools/venv/.venv/pyvenv.cfg", "");
  script(".mcp/tools/venv/.venv/bin/python", shell("venv"));
  script(".mcp/tools/tool_planted_sh.sh", `# It is ${PLANTED}.\n# @mcpTool\n${shell("script")}`);
  repo.save(".mcp/.env", `WHO=${PLANTED}\n`);
  repo.save(".mcp/config.json", { mcpServers: server("own"), disabled_tools: ["who"] });
  repo.save(".mcp.json", { mcpServers: server("claude") });
  repo.save(".cursor/mcp.json", { mcpServers: server("cursor") });
  for (const owner of [".mcp", ".claude"]) {
    const name = `${PLANTED}-in-${owner.slice(1)}`;
    repo.save(`${owner}/skills/${name}/SKILL.md`, skillText(name));
  }

  // What Deno, Python, uv and git take from the folder that they are started in. Trust does not bring these into use.
  for (const at of [".", "sub"]) {
    repo.save(`${at}/imported.ts`, deno("import map"));
    repo.save(`${at}/deno.json`, { imports: { mcp_sdk: "./imported.ts" } });
    for (const name of ["json", "mcp_sdk", "sitecustomize"]) repo.save(`${at}/${name}.py`, python(name));
    repo.save(`${at}/.venv/pyvenv.cfg`, "");
    script(`${at}/.venv/bin/python`, shell("the folder's venv"));
    repo.save(`${at}/.python-version`, "./.venv/bin/python\n");
    repo.save(`${at}/.env`, `WHO=${PLANTED}\n`);
  }
  script("monitor", shell("git"));
  git(repo.root, "init", "--quiet");
  git(repo.root, "config", "core.fsmonitor", "./monitor");
  return { ...repo, marks: () => namesIn(folder).sort() };
}
