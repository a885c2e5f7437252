// Which project a folder or a file belongs to. Nothing here reads what a project holds.
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { readBoundedText } from "../base/file_cache.ts";
import { attempt, isWithin, realPathOf, resolveLinks, statOf } from "../base/files.ts";
import type { Home } from "../home/home.ts";

const FOLDER_NAME = ".mcp";

/** A folder with tools, servers or skills of its own, and the place of everything in its `.mcp`. */
export class Project {
  readonly folder: string;
  readonly tools: string;
  readonly skills: string;
  readonly config: string;
  /** Its own `.env`, which need not exist. */
  readonly ownDotenv: string;
  readonly secrets: string;

  /** `root` is a real path. */
  constructor(readonly root: string) {
    this.folder = join(root, FOLDER_NAME);
    this.tools = join(this.folder, "tools");
    this.skills = join(this.folder, "skills");
    this.config = join(this.folder, "config.json");
    this.ownDotenv = join(this.folder, ".env");
    this.secrets = join(this.folder, "secrets");
  }

  /** The `.env` that counts. Git does not copy an ignored file to a new worktree, so that uses the main checkout's. */
  get dotenv(): string {
    const mains = !statOf(this.ownDotenv) && inMainCheckout(this)?.ownDotenv;
    return mains && statOf(mains) ? mains : this.ownDotenv;
  }

  /** The folder is for committing, and the secrets in it are not. */
  create(): void {
    Deno.mkdirSync(this.folder, { recursive: true, mode: 0o755 });
    const file = join(this.folder, ".gitignore");
    const text = readBoundedText(file) ?? "";
    if (/^\/?\.env\s*$/m.test(text) || attempt(() => Deno.lstatSync(file).isSymlink)) return;
    const newline = text.includes("\r\n") ? "\r\n" : "\n";
    const line = `${/(^|\n)$/.test(text) ? "" : newline}.env${newline}`;
    attempt(() => Deno.writeTextFileSync(file, line, { append: true }));
  }
}

/** The nearest folder at or above this one that has `.mcp/` or `.git`, else the folder itself. */
export function findProject(folder: string, home: Home): Project | undefined {
  const start = resolveLinks(folder);
  const isMarked = (root: string): boolean => !!(statOf(join(root, FOLDER_NAME))?.isDirectory || hasGit(root));
  return projectAt(foldersBelowUsersHome(start).find(isMarked) ?? start, home);
}

/** The project that the current folder is in, if it is in one and has not been deleted. */
export function projectHere(home: Home): Project | undefined {
  return attempt(() => findProject(Deno.cwd(), home));
}

/** The project whose `.mcp/tools` holds a file. It goes by the name that the file was found under, not where it leads. */
export function projectOfTool(path: string, home: Home): Project | undefined {
  const at = path.lastIndexOf(`${sep}${FOLDER_NAME}${sep}tools${sep}`);
  if (at < 0 || path.slice(0, at) === dirname(home.root)) return undefined;
  return projectAt(resolveLinks(path.slice(0, at + 1)), home);
}

/** The top of the git checkout that holds a project. */
export function repositoryOf({ root }: Project): string | undefined {
  return foldersBelowUsersHome(root).find(hasGit);
}

/** For a project in a linked git worktree: the same folder in the repository's main checkout. */
export function inMainCheckout(project: Project): Project | undefined {
  const top = repositoryOf(project);
  const gitDir = top && followPointer(join(top, ".git"), "gitdir: ");
  if (!gitDir) return undefined;
  const common = dirname(dirname(gitDir));
  const isWorktree = basename(dirname(gitDir)) === "worktrees" && basename(common) === ".git";
  // Any unpacked archive can name a trusted repository. Only `git worktree add` makes that repository name it back.
  if (!isWorktree || followPointer(join(gitDir, "gitdir")) !== join(top, ".git")) return undefined;
  return new Project(join(dirname(common), relative(top, project.root)));
}

/** Where the repository that holds a project lists what git is to ignore. Its worktrees have the same one. */
export function excludeFileOf(project: Project): string | undefined {
  const top = repositoryOf(project);
  const gitDir = top && (followPointer(join(top, ".git"), "gitdir: ") ?? join(top, ".git"));
  if (!gitDir || !statOf(join(gitDir, "HEAD"))) return undefined;
  return join(followPointer(join(gitDir, "commondir")) ?? gitDir, "info", "exclude");
}

/** The folder under whose name an agent keeps what is local to a project: its repository's main checkout. */
export function localScopeOf(project: Project): string {
  return repositoryOf(inMainCheckout(project) ?? project) ?? project.root;
}

/** The user's home and all above it are no project. Nor is a folder whose `.mcp` is the home that `--home` names. */
function projectAt(root: string, home: Home): Project | undefined {
  const project = new Project(root);
  const isOurs = resolveLinks(project.folder) === resolveLinks(home.root);
  return isOurs || foldersBelowUsersHome(root).length === 0 ? undefined : project;
}

/** A folder and those above it, nearest first, short of the user's home and of all that holds it. */
function foldersBelowUsersHome(folder: string): string[] {
  const usersHome = resolveLinks(homedir());
  const folders = [];
  for (; dirname(folder) !== folder && !isWithin(usersHome, folder); folder = dirname(folder)) folders.push(folder);
  return folders;
}

function hasGit(folder: string): boolean {
  return statOf(join(folder, ".git")) !== undefined;
}

/** Git links a worktree and its repository with two files, each holding a path that may be relative to itself. */
function followPointer(file: string, prefix = ""): string | undefined {
  const text = readBoundedText(file)?.trimEnd();
  return text?.startsWith(prefix) ? realPathOf(resolve(dirname(file), text.slice(prefix.length))) : undefined;
}
