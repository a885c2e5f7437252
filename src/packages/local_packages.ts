import { dirname, join } from "node:path";
import { openLock, removeIfEmpty } from "../base/files.ts";
import { didYouMean } from "../base/nearest.ts";
import { type Problem, ProblemError, UserError } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import { SettingsFile, toolsFolders } from "../home/settings.ts";
import { findInstalled, type InstalledPackage } from "./installed.ts";
import { SkillLinks } from "./skill_links.ts";
import { clearStaging, Staging } from "./staging.ts";
import { findChanges } from "./changes.ts";

/** The packages that one home has installed. */
export class LocalPackages {
  readonly skills: SkillLinks;
  readonly packages: InstalledPackage[];
  readonly problems: Problem[];

  private constructor(readonly home: Home, readonly toolsDirs: string[]) {
    this.skills = new SkillLinks(home);
    // Whatever is half done now was left by a process that was killed.
    toolsDirs.forEach(clearStaging);
    this.skills.sweep(toolsDirs);
    ({ packages: this.packages, problems: this.problems } = findInstalled(toolsDirs));
  }

  /** Only one process uses a home's packages at a time. */
  static async use<T>(home: Home, work: (local: LocalPackages) => Promise<T> | T): Promise<T> {
    home.create();
    const { settings, problems } = new SettingsFile(home).read();
    if (!settings) throw new ProblemError(problems[0]);
    using lock = openLock(join(home.run, "packages.lock"));
    await lock.lock(true);
    const local = new LocalPackages(home, toolsFolders(settings, home));
    try {
      return await work(local);
    } finally {
      local.skills.sweep(local.toolsDirs);
    }
  }

  /** Where a package is, or would go. */
  locate(name: string): { folder: string; installed: InstalledPackage | undefined } {
    const installed = this.packages.find(({ manifest }) => manifest.name === name);
    if (!installed && this.toolsDirs.length === 0) {
      throw new UserError(`There is no tools folder: tools_dirs is empty in ${this.home.config}.`);
    }
    const folder = installed?.folder ?? join(this.toolsDirs[0], name);
    const problem = this.problems.find(({ file }) => dirname(file) === folder);
    if (problem) throw new ProblemError(problem);
    return { folder, installed };
  }

  /** Removes the files that the package brought and that are still as they were. `kept` has the rest. */
  uninstall(name: string): InstalledPackage & { kept: { edited: string[]; added: string[] } } {
    const { folder, installed } = this.locate(name);
    if (!installed) {
      const suggestion = didYouMean(name, this.packages.map(({ manifest }) => manifest.name));
      throw new UserError(`No package "${name}" is installed.${suggestion || " See `mcp-discovery package list`."}`);
    }
    const { edited, added } = findChanges(folder, installed.manifest);
    using staging = new Staging(folder);
    staging.startAfresh();
    staging.keep([...edited, ...added]);
    staging.commit();
    removeIfEmpty(folder);
    return { ...installed, kept: { edited, added } };
  }
}
