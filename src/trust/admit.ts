// The one question that is asked before any process starts for a tool file or a server.
import { dirname, isAbsolute } from "node:path";
import { isWithin, resolveLinks } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { shellWord } from "../base/text.ts";
import type { Home } from "../home/home.ts";
import { Audit, controlFiles, isExposure } from "../home/ownership.ts";
import { SettingsFile, toolsFolders } from "../home/settings.ts";
import { type Project, projectOfTool } from "./project.ts";
import { trustOf, trustPath } from "./record.ts";

/** A tool file or a server, as far as it is known before it runs. */
export interface Candidate {
  /** The path that a tool file was found under, or a server's name. */
  id: string;
  /** What holds its code or its definition. */
  files: readonly { path: string }[];
  /** For a server that a project's files define. */
  definition?: { project: Project; hash: string };
}

/** Why a source must not be run, if it must not. Sources that are judged together can share an `audit`. */
export function admit(source: Candidate, home: Home, audit: Audit = new Audit()): Problem | undefined {
  const { id, files, definition } = source;
  const project = definition?.project ?? owningProject(id, home);
  if (project) {
    const trust = trustOf(project, home);
    if (!trust) return untrusted(project, "This project is not trusted, so nothing of it is used.");
    if (definition && !trust.definitions.includes(definition.hash)) {
      return untrusted(project, "A server of this project is new or has changed, and waits for your trust.");
    }
  }
  return audit.findExposure([
    ...controlFiles(home),
    ...project ? [trustPath(home), project.root, project.folder, project.config, project.dotenv] : [],
    ...isAbsolute(id) && !definition ? [dirname(id), id] : [],
    ...files.map(({ path }) => path),
  ]);
}

/** Whether `admit` gave this problem. */
export function isRefusal(problem: Problem): boolean {
  return isExposure(problem) || problem.code === "untrusted";
}

/** It may be shown to a model, so the message must hold nothing that the project wrote. */
export function untrusted({ root }: Project, message: string): Problem {
  const fix = `mcp-discovery trust ${shellWord(root)}`;
  const hint = `To see what it would run, and decide, run \`${fix}\` in a terminal.`;
  return { file: root, code: "untrusted", severity: "warning", message, hint, fix };
}

/** A project's tools folder that the user has put in `tools_dirs` is the user's own. */
export function owningProject(path: string, home: Home): Project | undefined {
  const project = projectOfTool(path, home);
  if (!project) return undefined;
  const isUsers = toolsFolders(new SettingsFile(home).read().settings ?? {}, home).some((folder) =>
    isWithin(path, folder) && isWithin(resolveLinks(folder), resolveLinks(project.folder))
  );
  return isUsers ? undefined : project;
}
