// Finds the skills in the agents' folders.
import { basename, join } from "node:path";
import type { SkillsRule } from "../agents/skills_rule.ts";
import { readBounded, readBoundedText } from "../base/file_cache.ts";
import { decodeText, realPathOf, statOf, unlessMissing } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { privacyHint } from "../install/privacy.ts";
import { messageOf, type Problem } from "../base/problem.ts";
import { compareText } from "../base/text.ts";
import type { WatchLists } from "../watch/interest.ts";
import { type Frontmatter, readFrontmatter } from "./frontmatter.ts";
import { CODEX_POLICY_FILE, marksInCodexPolicy } from "./manual_only.ts";
import type { Root } from "./roots.ts";

export const SKILL_FILE = "SKILL.md";
/** These work on macOS and Windows, whose file names have no case, and nowhere else. */
const MISNAMED = ["skill.md", "Skill.md", "SKILL.MD"];
const SKIPPED = ["node_modules", "venv", "site-packages", "__pycache__"];
/** A SKILL.md in these folders of a skill is an example or a template. */
const SUPPORT_FOLDERS = ["references", "templates", "assets", "scripts"];

/** The way from a root to a folder. */
interface Route {
  names: string[];
  /** The real path of the nearest skill that it passes through. */
  outer?: string;
}

/** One skill in one place. Links to it, other than ours, are further sightings. */
export interface Sighting extends Frontmatter {
  root: Root;
  route: Route;
  path: string;
  realPath: string;
  /** It came with an agent. */
  isShipped: boolean;
  /** For a plugin's skill that has variables: its SKILL.md with those filled in, and where its copy is kept. */
  filled?: { text: string; folder: string };
}

/** Whether an agent with this rule looks there. */
export function reaches(rule: SkillsRule, { names, outer }: Route): boolean {
  const isEntered = (name: string, index: number): boolean =>
    !name.startsWith(".") || rule.hiddenExcept?.includes(name) === false || index === 0 && name === rule.shippedFolder;
  return names.length <= rule.depth && (outer === undefined || !!rule.looksInsideSkills) && names.every(isEntered);
}

interface Findings {
  sightings: Sighting[];
  problems: Problem[];
  watch: WatchLists;
}

export function findSkills(roots: Root[], isOurLink: (path: string) => boolean): Findings {
  const findings: Findings = { sightings: [], problems: [], watch: { folders: [], paths: [] } };
  const { sightings, problems, watch } = findings;

  function search(root: Root): void {
    const lists = root.rules.flatMap(({ shippedList }) => shippedList ? [join(root.path, shippedList)] : []);
    const lines = lists.flatMap((list) => readBoundedText(list)?.split("\n") ?? []);
    const shipped = new Set(lines.map((line) => line.split(":")[0].trim()));
    watch.paths.push(...root.aliases, ...lists);

    const isReached = (route: Route): boolean => root.rules.some((rule) => reaches(rule, route));
    const visited = new Set<string>();
    const queue: Route[] = [{ names: [] }];
    let isCutShort = false;
    // Breadth first, so that a folder full of something else uses up the limit last.
    for (const route of queue) {
      const path = join(root.path, ...route.names);
      const realPath = realPathOf(path);
      const isRoot = route.names.length === 0;
      if (!isRoot && (realPath === undefined || !statOf(realPath)?.isDirectory)) continue;
      const sighting = realPath === undefined ? undefined : look(root, route, path, realPath, shipped);
      const outer = sighting && !isRoot ? realPath : route.outer;
      const onward = (name: string): Route => ({ names: [...route.names, name], outer });
      if (!isRoot && (sighting?.isShipped || !isReached(onward("any")) || visited.has(realPath!))) continue;
      if (visited.size >= LIMITS.skillFolders) {
        isCutShort ||= outer === undefined;
        continue;
      }
      visited.add(realPath ?? path);
      watch.folders.push(path);
      for (const name of namesOrProblem(path, outer === undefined ? problems : [])) {
        const isSkipped = SKIPPED.includes(name) || (sighting && !isRoot && SUPPORT_FOLDERS.includes(name));
        if (!isSkipped && !isOurLink(join(path, name)) && isReached(onward(name))) queue.push(onward(name));
      }
    }
    if (isCutShort) {
      const message = `Only the first ${LIMITS.skillFolders} folders in here were searched for skills.`;
      problems.push({ file: root.path, message, hint: "Move out what holds no skills.", severity: "warning" });
    }
  }

  /** Records the skill in a folder, if it is one. */
  function look(root: Root, route: Route, path: string, realPath: string, shipped: Set<string>): Sighting | undefined {
    // An agent's config may name a skill's own folder. A stray file does not make one of an agent's skills folder.
    if (route.names.length === 0 && basename(path) === "skills") return undefined;
    const file = join(realPath, SKILL_FILE);
    watch.paths.push(file, realPathOf(file) ?? file);
    if (!statOf(file)) {
      const misnamed = route.outer === undefined && MISNAMED.find((name) => statOf(join(realPath, name)));
      const message = "This skill is not shared, as its file is not named exactly SKILL.md.";
      if (misnamed) problems.push({ file: join(path, misnamed), message, hint: "Rename it." });
      return undefined;
    }
    const frontmatter = readSkill(path);
    const isShipped = shipped.has(frontmatter.name) ||
      root.rules.some(({ shippedFolder }) => shippedFolder && shippedFolder === route.names[0]);
    watch.paths.push(join(realPath, CODEX_POLICY_FILE));
    sightings.push({ ...frontmatter, root, route, path, realPath, isShipped });
    return sightings.at(-1);
  }

  roots.forEach(search);
  return findings;
}

function namesOrProblem(folder: string, problems: Problem[]): string[] {
  try {
    return unlessMissing(() => [...Deno.readDirSync(folder)].map(({ name }) => name).sort(compareText)) ?? [];
  } catch (error) {
    problems.push({
      file: folder,
      message: `Cannot read this folder: ${messageOf(error)}`,
      hint: privacyHint(error) ?? "Check its permissions.",
    });
    return [];
  }
}

/** With the marks of Codex's policy file too. */
export function readSkill(folder: string): Frontmatter {
  const frontmatter = frontmatterIn(join(folder, SKILL_FILE), basename(folder));
  return { ...frontmatter, manualMarks: [...frontmatter.manualMarks ?? [], ...marksInCodexPolicy(folder)] };
}

function frontmatterIn(file: string, folderName: string): Frontmatter {
  try {
    return readFrontmatter(decodeText(readBounded(file)), file, folderName);
  } catch (error) {
    const hint = privacyHint(error) ?? "Make it a readable file.";
    const problem = { file, message: `Cannot read this skill: ${messageOf(error)}`, hint };
    return { name: folderName, isUsable: false, problems: [problem] };
  }
}
