// What the last look at the skills found, kept under cache/ so that a search need not walk the agents' folders.
import { dirname, join } from "node:path";
import { FileCache } from "../base/file_cache.ts";
import { hashText } from "../base/file_hashes.ts";
import { attempt, clearWayFor, decodeText, readTextIfAny, removeFile, writeAtomically } from "../base/files.ts";
import { messageOf, type Problem } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import type { Project } from "../trust/project.ts";

const INDEX_VERSION = 1;

export interface IndexedSkill {
  name: string;
  /** Every name that selects it. */
  aliases: string[];
  description: string;
  /** With links resolved. */
  folder: string;
  /** The folders of its exact copies. */
  copies: string[];
  /** What agents' settings call the plugins that bring it. */
  pluginIds?: string[];
  /** It is shared, and a model may start it. */
  isOffered: boolean;
  /** Its own agent has it switched off, so a pattern is not enough to share it. */
  needsName: boolean;
  /** The agents that have another skill of this name, or their own copy of its plugin. */
  keptFrom: string[];
}

const indexes = new FileCache((bytes): IndexedSkill[] => {
  const { version, skills } = JSON.parse(decodeText(bytes));
  return version === INDEX_VERSION ? skills : [];
}, Infinity);

/** Of the user's skills, or of one project's. */
export function skillIndexPath(home: Home, project?: Project): string {
  return join(home.cache, "skills", `${project ? hashText(project.root) : "user"}.json`);
}

/** An index that cannot be understood counts as missing: the daemon watches it, and writes it again. */
export function readSkillIndex(home: Home, project?: Project): IndexedSkill[] {
  return attempt(() => indexes.get(skillIndexPath(home, project))?.value) ?? [];
}

export function writeSkillIndex(home: Home, project: Project | undefined, skills: IndexedSkill[]): Problem[] {
  const path = skillIndexPath(home, project);
  const text = JSON.stringify({ version: INDEX_VERSION, skills });
  try {
    if (skills.length === 0) removeFile(path);
    else if (text !== readTextIfAny(path)) {
      attempt(() => Deno.mkdirSync(dirname(path), { mode: 0o700 }));
      writeAtomically(clearWayFor(path), text);
    }
    return [];
  } catch (error) {
    const message = `Cannot write this list, so a search may miss skills: ${messageOf(error)}`;
    return [{ file: path, message, hint: "Check the folder's permissions and the free space.", severity: "warning" }];
  }
}
