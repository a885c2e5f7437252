// Turns the paths that `pack` is given into tool files, other files and skills.
import { basename, dirname, join } from "node:path";
import { isWithin, namesIn, realPathOf, statOf } from "../base/files.ts";
import { UserError } from "../base/problem.ts";
import { Scanner } from "../daemon/scan.ts";
import { isToolFile } from "../runtimes/file_kinds.ts";
import { SKILL_FILE } from "../skills/find.ts";
import { checkFileCount } from "./limits.ts";
import { isLocalName, PACKAGE_ENDING, SKILLS } from "./names.ts";

export interface Selection {
  toolFiles: string[];
  /** Named beside the tools, such as data that a tool reads when called. */
  otherFiles: string[];
  /** Each file of a skill, by its path in the archive. */
  skillFiles: Map<string, string>;
  /** What was in a skill's folder, and is never packed. */
  leftOut: string[];
  /** The files in the named folders of tools, by real path. Only those that a tool imports are packed. */
  besideTools: string[];
}

export function select(paths: string[]): Selection {
  const [toolFiles, otherFiles] = [new Set<string>(), new Set<string>()];
  const skills = new Map<string, string>();
  const folders: string[] = [];
  for (const path of paths) {
    const info = statOf(path);
    if (!info) throw new UserError(`${path} does not exist.`);
    const folder = basename(path) === SKILL_FILE ? dirname(path) : path;
    if (statOf(join(folder, SKILL_FILE))?.isFile) {
      const [name, real] = [basename(folder), Deno.realPathSync(folder)];
      if ((skills.get(name) ?? real) !== real) throw new UserError(`Two skills are named ${name}. Pack one of them.`);
      skills.set(name, real);
    } else if (info.isDirectory) {
      toolFilesIn(path).forEach((file) => toolFiles.add(file));
      folders.push(Deno.realPathSync(path));
    } else if (isToolFile(path)) toolFiles.add(path);
    // `pack *` a second time names the first time's result.
    else if (!path.endsWith(PACKAGE_ENDING)) otherFiles.add(join(Deno.realPathSync(dirname(path)), basename(path)));
  }
  const selection: Selection = {
    toolFiles: [...new Map([...toolFiles].map((file) => [realPathOf(file), file])).values()],
    otherFiles: [...otherFiles],
    skillFiles: new Map(),
    leftOut: [],
    besideTools: folders.flatMap(filesIn),
  };
  for (const [name, folder] of skills) addSkillFiles(folder, folder, `${SKILLS}${name}`, selection);
  return selection;
}

function toolFilesIn(folder: string): string[] {
  const files = new Scanner().scan([folder]).sources.map(({ id }) => id).filter(isToolFile);
  if (files.length > 0) return files;
  throw new UserError(`${folder} has no tool_ file and no ${SKILL_FILE}. To pack other files, name each one.`);
}

function isLocal(path: string): boolean {
  return isLocalName(basename(path)) || !!statOf(join(path, "pyvenv.cfg"));
}

function filesIn(folder: string): string[] {
  return namesIn(folder).map((name) => join(folder, name))
    .filter((path) => !isLocal(path) && !path.endsWith(PACKAGE_ENDING))
    .flatMap((path) => Deno.lstatSync(path).isDirectory ? filesIn(path) : [realPathOf(path) ?? path]);
}

function addSkillFiles(skill: string, folder: string, prefix: string, selection: Selection): void {
  for (const { name, isDirectory, isSymlink } of Deno.readDirSync(folder)) {
    const path = join(folder, name);
    if (isLocal(path)) selection.leftOut.push(path);
    else if (isDirectory) addSkillFiles(skill, path, `${prefix}/${name}`, selection);
    else if (isSymlink && !(statOf(path)?.isFile && isWithin(Deno.realPathSync(path), skill))) {
      throw new UserError(`${path} is a link, and not to a file of the same skill. Put a copy in its place.`);
    } else {
      selection.skillFiles.set(`${prefix}/${name}`, path);
      checkFileCount(skill, selection.skillFiles.size);
    }
  }
}
