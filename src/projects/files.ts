// The files in which a project can define servers, or switch them off.
import { join } from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { readBoundedText } from "../base/file_cache.ts";
import { attempt } from "../base/files.ts";
import type { Project } from "../trust/project.ts";

/** They need not exist. */
export function serverFilesOf({ root, config }: Project): string[] {
  const agents = AGENTS.flatMap(({ projectConfigs = [], dialect }) => [
    ...projectConfigs,
    ...dialect?.projectSwitches?.sideFiles ?? [],
  ]);
  return [config, ...new Set(agents.map((file) => join(root, file)))];
}

/** Whether a file that cannot be understood may be about a server. Its name may be part of a rule: `mcp__db__drop`. */
export function mayConcern(file: string, serverName: string): boolean {
  const text = readBoundedText(file);
  if (text === undefined) return attempt(() => Deno.statSync(file).isFile) ?? false;
  const name = serverName.split(/[^\p{L}\p{N}]/u).join(".");
  return new RegExp(`(?<![\\p{L}\\p{N}])${name}(?![\\p{L}\\p{N}])`, "iu").test(text);
}
