// Whether an untrusted project has anything that trust would bring into use. Nothing that it wrote is passed on.
import { join } from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { readBoundedText } from "../base/file_cache.ts";
import { namesIn, statOf } from "../base/files.ts";
import { parseJson } from "../base/json.ts";
import { serverFilesOf } from "./files.ts";
import type { Problem } from "../base/problem.ts";
import { untrusted } from "../trust/admit.ts";
import type { Project } from "../trust/project.ts";

/** Most such files only allow tools, and trust would bring none of that into use. */
function hasSwitches(file: string): boolean {
  const settings = parseJson(readBoundedText(file) ?? "") ?? {};
  const rest = JSON.stringify(settings, (key, value) => /^(allow$|enabled)/.test(key) ? undefined : value);
  return /"mcp__|"mcp":|Mcp\w*Servers":\[[^\]]/.test(rest);
}

export function waitingNotice(project: Project): Problem | undefined {
  const inRoot = (path: string): string => join(project.root, path);
  const folders = [
    project.tools,
    project.skills,
    ...AGENTS.flatMap(({ projectSkills = [] }) => projectSkills.map(inRoot)),
  ];
  // Most of these files are mainly about other things. Parsing them is left to `trust`.
  const namesServers = (file: string, key: string): boolean => readBoundedText(inRoot(file))?.includes(key) ?? false;

  const hasThings = serverFilesOf(project).some(hasSwitches) || statOf(project.config) ||
    folders.some((folder) => namesIn(folder).length > 0) ||
    AGENTS.some(({ projectConfigs = [], serversPath }) =>
      projectConfigs.some((file) => namesServers(file, serversPath[0]))
    );
  return hasThings ? untrusted(project, "This project has tools, servers or skills that wait for trust.") : undefined;
}
