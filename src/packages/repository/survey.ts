// Finds what one repository or folder has to install: plugins, skills that belong to none, and tool files.
import { posix } from "node:path";
import { UserError } from "../../base/problem.ts";
import { fileKindOf, isToolFile } from "../../runtimes/file_kinds.ts";
import { SKILL_FILE } from "../../skills/find.ts";
import { readFrontmatter } from "../../skills/frontmatter.ts";
import { isLocalName } from "../names.ts";
import { isPlugin, type Offer, type PublishedPlugin, readMarketplace, readPlugin } from "./plugins.ts";
import { inside, isInside, parentOf, type Tree } from "./tree.ts";

const DEEPEST = 8;
const NEVER_SEARCHED = /^(\.git|\.source|node_modules|\.?venv|site-packages|__pycache__)$/;
/** What is in a folder of such a name is there to be tested with or copied from. */
const SAMPLES = /^_*(tests?|testdata|fixtures?|templates?|examples?)_*$/i;

export interface FoundSkill {
  /** As agents know it, and fit to be a folder's name. */
  name: string;
  description: string;
  folder: string;
}

export interface FoundPlugin extends PublishedPlugin {
  skills: FoundSkill[];
  /** What could not be read, and why. */
  faults: string[];
}

export interface Survey {
  plugins: FoundPlugin[];
  /** A marketplace's plugins that are published somewhere else. */
  elsewhere: Offer[];
  skills: FoundSkill[];
  toolFiles: string[];
  /** Beside plugins, other skills are usually for working on the repository, so they must be asked for by name. */
  extraSkills: FoundSkill[];
  extraToolFiles: string[];
  faults: string[];
}

/** `name` is the repository's. */
export function survey(tree: Tree, root: string, name: string): Survey {
  const faults: string[] = [];
  const offers = readMarketplace(tree, root);
  const plugins = (offers ?? []).flatMap(({ name, place, entry }) => {
    if (typeof place !== "string") return [];
    try {
      return [findPlugin(tree, place, name, entry)];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      faults.push(`the plugin ${name}: ${error.message}`);
      return [];
    }
  });
  if (!plugins.some((plugin) => plugin.root === root) && isPlugin(tree, root)) {
    // A repository may publish one plugin twice, for two agents.
    const own = findPlugin(tree, root, name);
    if (!offers?.some(({ name }) => name === own.name)) plugins.unshift(own);
  }

  const folders = foldersIn(tree, root);
  if (!offers && plugins.length === 0) {
    const roots = folders.filter((folder) => !isAside(folder, root) && isPlugin(tree, folder));
    plugins.push(...outermost(roots).map((folder) => findPlugin(tree, folder, posix.basename(folder))));
  }
  const taken = new Set(plugins.flatMap(({ skills }) => skills.map(({ name }) => name)));
  const loose = readSkills(tree, skillFoldersAmong(tree, folders, root), name, plugins.length > 0 ? [] : faults)
    .filter(({ name }) => !taken.has(name));
  // A repository with an extension for one agent often keeps its skills where that extension does not look.
  const isPublished = ({ folder }: FoundSkill): boolean =>
    plugins.length === 0 && !offers?.length || parentOf(folder) === inside(root, "skills") ||
    (taken.size === 0 && !isAside(folder, root));
  const { true: skills = [], false: extraSkills = [] } = Object.groupBy(
    loose,
    (skill) => `${isPublished(skill)}` as const,
  );

  const skillFolders = [...loose, ...plugins.flatMap(({ skills }) => skills)].map(({ folder }) => folder);
  const candidates = folders.filter((folder) =>
    !stepsFrom(root, folder).some((step) => isLocalName(step) || SAMPLES.test(step)) &&
    !skillFolders.some((skill) => skill !== root && isInside(folder, skill))
  ).flatMap((folder) => tree.children(folder).map(([name]) => inside(folder, name)))
    .filter((path) => isToolFile(path) && tree.isFile(path));
  // Many programs have a `tool_utils.py`. Beside skills or plugins, a file must say that it has tools.
  const isAlone = plugins.length + loose.length === 0;
  const isTool = (path: string): boolean =>
    (isAlone && posix.extname(path) !== "") || fileKindOf(path)!.marker.test(tree.text(path)!);
  return {
    plugins,
    elsewhere: offers?.filter(({ place }) => typeof place !== "string") ?? [],
    skills,
    extraSkills,
    toolFiles: candidates.filter(isTool),
    extraToolFiles: candidates.filter((path) => !isTool(path)),
    faults,
  };
}

export function findPlugin(tree: Tree, root: string, name: string, offer?: Offer["entry"]): FoundPlugin {
  if (!tree.isFolder(root)) throw new UserError(`${root} is not a folder of the repository. It may be a submodule.`);
  const plugin = readPlugin(tree, root, name, offer);
  const declared = plugin.skillFolders.map((path) => posix.basename(path) === SKILL_FILE ? parentOf(path) : path);
  // Where a manifest lists its skills, deeper ones that it leaves out are drafts, or retired.
  const usual = inside(root, "skills");
  const isListed = (folder: string): boolean => declared.some((each) => each !== usual && isInside(each, folder));
  const folders = declared.flatMap((folder) =>
    skillsUnder(tree, folder, folder === usual && isListed(usual) ? 1 : DEEPEST)
  );
  if (folders.length === 0 && isSkill(tree, root)) folders.push(root);
  const faults: string[] = [];
  return { ...plugin, skills: readSkills(tree, folders, plugin.name, faults), faults };
}

function isSkill(tree: Tree, folder: string): boolean {
  return tree.isFile(inside(folder, SKILL_FILE));
}

/** A plugin often links to skills that are kept elsewhere in its repository. */
function skillsUnder(tree: Tree, folder: string, levels: number): string[] {
  const isCollection = posix.basename(folder) === "skills";
  const own = isSkill(tree, folder) ? [folder] : [];
  if ((own.length > 0 && !isCollection) || levels === 0) return own;
  const below = tree.children(folder).flatMap(([name, { kind }]) => {
    const path = inside(folder, name);
    if (kind === "link") return isSkill(tree, path) ? [path] : [];
    return kind === "folder" && !isLocalName(name) ? skillsUnder(tree, path, levels - 1) : [];
  });
  return [...own, ...below];
}

/** Shallowest first. Links are not followed. */
function foldersIn(tree: Tree, root: string): string[] {
  const found = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of found) {
    for (const [name, { kind }] of depth < DEEPEST ? tree.children(folder) : []) {
      if (kind === "folder" && !NEVER_SEARCHED.test(name)) {
        found.push({ folder: inside(folder, name), depth: depth + 1 });
      }
    }
  }
  return found.map(({ folder }) => folder);
}

function outermost(folders: string[], except?: string): string[] {
  const all = new Set(folders.filter((folder) => folder !== except));
  const hasOuter = (folder: string): boolean =>
    folder !== "" && (all.has(parentOf(folder)) || hasOuter(parentOf(folder)));
  return folders.filter((folder) => !hasOuter(folder));
}

function stepsFrom(root: string, folder: string): string[] {
  return posix.relative(`/${root}`, `/${folder}`).split("/");
}

/** It is among samples, or in a hidden folder at the top, as an agent's own is. */
function isAside(folder: string, root: string): boolean {
  const steps = stepsFrom(root, folder);
  return steps[0].startsWith(".") || isSample(steps);
}

/** In a collection, a skill may well be called "tests" or "templates". */
function isSample(steps: string[]): boolean {
  return steps.some((step, index) => SAMPLES.test(step) && !steps.slice(0, index).includes("skills"));
}

/** Collections keep a copy of each skill in every agent's folder. Those come last, so that the original counts. */
function skillFoldersAmong(tree: Tree, folders: string[], root: string): string[] {
  const all = outermost(folders.filter((folder) => isSkill(tree, folder)), root);
  const real = all.filter((folder) => !isSample(stepsFrom(root, folder)));
  return (real.length > 0 ? real : all).toSorted((a, b) => Number(isAside(a, root)) - Number(isAside(b, root)));
}

/** Of two with one name, the first counts. `rootName` is for a skill that is a whole repository and gives no name. */
function readSkills(tree: Tree, folders: string[], rootName: string, faults: string[]): FoundSkill[] {
  tree.read(folders.map((folder) => tree.find(inside(folder, SKILL_FILE))!));
  const skills = new Map<string, FoundSkill>();
  for (const folder of new Set(folders)) {
    const [file, folderName] = [inside(folder, SKILL_FILE), posix.basename(folder) || rootName];
    const { name: given, description = "", isUsable, problems } = readFrontmatter(tree.text(file)!, file, folderName);
    const name = plainName(given) || plainName(folderName) || "skill";
    const first = skills.get(name);
    if (!isUsable) faults.push(`${file}: ${problems[0].message}`);
    else if (!first) skills.set(name, { name, description, folder });
    else if (!folder.startsWith(".") && tree.text(file) !== tree.text(inside(first.folder, SKILL_FILE))) {
      faults.push(`${file}: the skill in ${first.folder || "the top folder"} has the same name.`);
    }
  }
  return [...skills.values()];
}

/** As the Agent Skills format wants a name. */
export function plainName(text: string): string {
  return [...text.normalize().toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")].slice(0, 64).join("")
    .replace(/^-|-$/g, "");
}
