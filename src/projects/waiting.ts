// Whether an untrusted project has anything that trust would bring into use. Only that fact leaves here.
import { namesIn, statOf } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { untrusted } from "../trust/admit.ts";
import type { Project } from "../trust/project.ts";

export function waitingNotice(project: Project): Problem | undefined {
  const hasThings = [project.tools, project.skills].some((folder) => namesIn(folder).length > 0) ||
    statOf(project.config);
  return hasThings ? untrusted(project, "This project has tools, servers or skills that wait for trust.") : undefined;
}
