// Copies of the shared skills. An installer that writes through one of our links overwrites another agent's skill.
import { basename, dirname, join } from "node:path";
import { hashText } from "../base/file_hashes.ts";
import { namesIn, statOf, unlessMissing } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { messageOf, type Problem } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import { contentOf } from "./compare.ts";
import { SKILL_FILE } from "./find.ts";

/** A version that lasted less than this was probably one step of a longer write. */
const FLEETING_MS = 60_000;

/** Copies each folder unless its newest copy is still true to it. Gives a warning for each that it could not copy. */
export function backUpSkills(home: Home, folders: string[]): Problem[] {
  return folders.flatMap((folder): Problem[] => {
    try {
      // What goes missing on the way is being changed, so there will be another look.
      unlessMissing(() => backUp(folder, join(home.backups, "skills", `${basename(folder)}-${digest(folder)}`)));
      return [];
    } catch (error) {
      const message = `Cannot keep a copy of this skill: ${messageOf(error)}`;
      return [{
        file: folder,
        message,
        hint: `Check the permissions here and in ${home.backups}.`,
        severity: "warning",
      }];
    }
  });
}

function digest(text: string): string {
  return hashText(text).slice(0, 8);
}

function backUp(skill: string, folder: string): void {
  const files = filesThatFit(skill);
  const stamp = digest(JSON.stringify([...files].map(([path, { size, mtime }]) => [path, size, mtime])));
  const copies = namesIn(folder).filter((name) => /^\d{4}-.*Z-/.test(name)).sort();
  if (copies.at(-1)?.endsWith(stamp)) return;

  const unfinished = join(folder, "unfinished");
  unlessMissing(() => Deno.removeSync(unfinished, { recursive: true }));
  for (const path of files.keys()) {
    Deno.mkdirSync(dirname(join(unfinished, path)), { recursive: true, mode: 0o700 });
    Deno.copyFileSync(join(skill, path), join(unfinished, path));
  }
  const newest = `${new Date().toISOString().replaceAll(":", "")}-${stamp}`;
  Deno.renameSync(unfinished, join(folder, newest));
  if (copies.length < LIMITS.skillBackups) return;
  Deno.removeSync(join(folder, leastWorthKeeping([...copies, newest])), { recursive: true });
}

/** The oldest, unless one was fleeting: a burst of writes must not push out the version that it overwrote. */
function leastWorthKeeping(copies: string[]): string {
  const times = copies.map((name) => Date.parse(name.replace(/T(\d\d)(\d\d)(.*Z).*/, "T$1:$2:$3")));
  const lives = times.slice(1).map((time, index) => time - times[index]);
  const shortest = Math.min(...lives.slice(1));
  return shortest < FLEETING_MS ? copies[lives.lastIndexOf(shortest)] : copies[0];
}

/** By their paths in the skill: SKILL.md, and then the shallowest first. */
function filesThatFit(skill: string): Map<string, Deno.FileInfo> {
  const files = new Map<string, Deno.FileInfo>();
  const queue = [SKILL_FILE, ...contentOf(skill).filter((name) => name !== SKILL_FILE)];
  let room = LIMITS.skillBackupBytes;
  for (let index = 0; index < Math.min(queue.length, LIMITS.skillBackupFiles); index++) {
    const [path, absolute] = [queue[index], join(skill, queue[index])];
    const info = statOf(absolute);
    if (info?.isFile && info.size <= room) {
      files.set(path, info);
      room -= info.size;
    } else if (info?.isDirectory && !Deno.lstatSync(absolute).isSymlink) {
      for (const name of contentOf(absolute)) queue.push(join(path, name));
    }
  }
  return files;
}
