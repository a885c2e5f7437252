// Finds the skills in the agents' folders.
import { basename, join } from "node:path";
import { readBounded } from "../base/file_cache.ts";
import { attempt, decodeText, realPathOf, statOf, unlessMissing } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { messageOf, type Problem } from "../base/problem.ts";
import { compareText } from "../base/text.ts";
import type { WatchTargets } from "../base/watch.ts";
import { type Frontmatter, readFrontmatter } from "./frontmatter.ts";
import type { Root } from "./roots.ts";

export const SKILL_FILE = "SKILL.md";
/** These work on macOS and Windows, whose file names have no case, and nowhere else. */
const MISNAMED = ["skill.md", "Skill.md", "SKILL.MD"];
/** Codex unpacks its own skills here. */
const SHIPPED_FOLDER = ".system";
/** Hermes copies its own among the user's, and names them here, one `name:hash` a line. */
const SHIPPED_LIST = ".bundled_manifest";
const DEEPEST = 4;
const SKIPPED = ["node_modules", "venv", "site-packages", "__pycache__"];

/** One skill in one place. Links to it, other than ours, are further sightings. */
export interface Sighting extends Frontmatter {
  root: Root;
  path: string;
  realPath: string;
  /** It lies deeper than the root itself, where only some agents look. */
  isNested: boolean;
  /** It came with an agent. */
  isShipped: boolean;
}

export interface Findings {
  sightings: Sighting[];
  problems: Problem[];
  watch: { [Kind in keyof WatchTargets]-?: string[] };
}

export function findSkills(roots: Root[], isOurLink: (path: string) => boolean): Findings {
  const findings: Findings = { sightings: [], problems: [], watch: { folders: [], paths: [] } };
  const { sightings, problems, watch } = findings;

  function search(root: Root, shipped: ReadonlySet<string>): void {
    const visited = new Set<string>();
    const queue = [{ folder: root.path, depth: 1, isShipped: false }];
    // Breadth first, so that a folder full of something else uses up the limit last.
    for (const { folder, depth, isShipped } of queue) {
      watch.folders.push(folder);
      for (const name of namesIn(folder, problems)) {
        const path = join(folder, name);
        const isShippedFolder = name === SHIPPED_FOLDER && depth === 1;
        if ((name.startsWith(".") && !isShippedFolder) || SKIPPED.includes(name) || isOurLink(path)) continue;
        const realPath = realPathOf(path);
        if (realPath === undefined || !statOf(realPath)?.isDirectory) continue;
        const file = join(realPath, SKILL_FILE);
        watch.paths.push(file, realPathOf(file) ?? file);
        const isSkill = statOf(file) !== undefined;
        const misnamed = !isSkill && MISNAMED.find((name) => statOf(join(realPath, name)));
        if (isSkill) {
          const frontmatter = readSkill(join(path, SKILL_FILE), basename(path));
          const cameWithAgent = isShipped || shipped.has(frontmatter.name);
          sightings.push({ ...frontmatter, root, path, realPath, isNested: depth > 1, isShipped: cameWithAgent });
        } else if (misnamed) {
          const message = "This skill is not shared, as its file is not named exactly SKILL.md.";
          problems.push({ file: join(path, misnamed), message, hint: "Rename it." });
        } else if (root.isNested && depth < DEEPEST && !visited.has(realPath) && visited.size < LIMITS.skillFolders) {
          visited.add(realPath);
          queue.push({ folder: path, depth: depth + 1, isShipped: isShipped || isShippedFolder });
        }
      }
    }
  }

  for (const root of roots) {
    const list = join(root.path, SHIPPED_LIST);
    const lines = decodeText(attempt(() => readBounded(list)) ?? new Uint8Array()).split("\n");
    watch.paths.push(...root.aliases, list);
    search(root, new Set(lines.map((line) => line.split(":")[0].trim())));
  }
  return findings;
}

function namesIn(folder: string, problems: Problem[]): string[] {
  try {
    return unlessMissing(() => [...Deno.readDirSync(folder)].map(({ name }) => name).sort(compareText)) ?? [];
  } catch (error) {
    problems.push({
      file: folder,
      message: `Cannot read this folder: ${messageOf(error)}`,
      hint: "Check its permissions.",
    });
    return [];
  }
}

function readSkill(file: string, folderName: string): Frontmatter {
  try {
    return readFrontmatter(decodeText(readBounded(file)), file, folderName);
  } catch (error) {
    const problem = { file, message: `Cannot read this skill: ${messageOf(error)}`, hint: "Make it a readable file." };
    return { name: folderName, isUsable: false, problems: [problem] };
  }
}
