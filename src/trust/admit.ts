// The one question that is asked before any process starts for a tool file or a server.
import { dirname, isAbsolute } from "node:path";
import type { HashedFile } from "../base/file_hashes.ts";
import { isWithin, resolveLinks } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { shellWord } from "../base/text.ts";
import type { Home } from "../home/home.ts";
import { Audit, controlFiles, isExposure } from "../home/ownership.ts";
import { SettingsFile, toolsFolders } from "../home/settings.ts";
import { approvalsFolder } from "./approvals.ts";
import { policyOf } from "./policy.ts";
import { type Project, projectOfTool } from "./project.ts";
import { trustOf, trustPath } from "./record.ts";
import { isWaiting, type ToolFiles, unapprovedFiles, waiting } from "./review.ts";

/** A tool file or a server, as far as it is known before it runs. */
export interface Candidate {
  /** The path that a tool file was found under, or a server's name. */
  id: string;
  /** What holds its code or its definition. A tool file comes first, and it and its helpers have their hashes. */
  files: readonly { path: string; hash?: string }[];
  /** For a server that a project's files define. */
  definition?: { project: Project; hash: string };
}

/** Why a source must not be run, if it must not. Sources that are judged together can share an `audit`. */
export function admit(source: Candidate, home: Home, audit: Audit = new Audit()): Problem | undefined {
  const { id, files, definition } = source;
  const project = definition?.project ?? owningProject(id, home);
  const refusal = distrust(source, home, project);
  if (refusal) return refusal;
  const exposure = audit.findExposure([
    ...controlFiles(home),
    approvalsFolder(home),
    ...project ? [trustPath(home), project.root, project.folder, project.config, project.dotenv] : [],
    ...isAbsolute(id) && !definition ? [dirname(id), id] : [],
    ...files.map(({ path }) => path),
  ]);
  if (exposure || !isAbsolute(id) || files[0]?.hash === undefined) return exposure;
  const [unapproved] = awaitingApproval(source as ToolFiles, home, audit);
  return unapproved && waiting(unapproved.path);
}

/** The part of `admit` that is about trust in a project. It is cheap enough to ask before every request. */
export function distrust(
  { definition }: Pick<Candidate, "definition">,
  home: Home,
  project: Project | undefined = definition?.project,
): Problem | undefined {
  if (!project) return undefined;
  const trust = trustOf(project, home);
  if (!trust) return untrusted(project, "This project is not trusted, so nothing of it is used.");
  if (!definition || trust.definitions.includes(definition.hash)) return undefined;
  return untrusted(project, "A server of this project is new or has changed, and waits for trust.");
}

/** Whether a tool file is trusted by its content. With settings that were never understood, it is not ruled out. */
export function isUnderReview(id: string, home: Home, audit?: Audit): boolean {
  const project = owningProject(id, home);
  return (policyOf(home, audit) ?? { review: true }).review === true || !!(project && trustOf(project, home)?.review);
}

/** Those of a tool's files that keep it from loading until the user has approved them. */
export function awaitingApproval(source: ToolFiles, home: Home, audit?: Audit): HashedFile[] {
  if (!isUnderReview(source.id, home, audit)) return [];
  const project = owningProject(source.id, home);
  return unapprovedFiles(
    source,
    home,
    project && { root: project.root, from: (trustOf(project, home) ?? project).root },
  );
}

/** Whether `admit` gave this problem. */
export function isRefusal(problem: Problem): boolean {
  return isExposure(problem) || isWaiting(problem) || isUntrusted(problem);
}

export function isUntrusted({ code }: Problem): boolean {
  return code === "untrusted";
}

/** It may be shown to a model, so the message must hold nothing that the project wrote. */
export function untrusted({ root }: Project, message: string): Problem {
  const fix = `mcp-discovery trust ${shellWord(root)}`;
  const hint = `That is for the user to decide. In a terminal, \`${fix}\` shows what it would run, and asks.`;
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
