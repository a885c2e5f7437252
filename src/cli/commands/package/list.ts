import type { InstalledPackage } from "../../../packages/installed.ts";
import { pathsOf } from "../../../packages/manifest.ts";
import { labelOf, skillsIn } from "../../../packages/names.ts";
import { LocalPackages } from "../../../packages/local_packages.ts";
import { findChanges } from "../../../packages/changes.ts";
import type { Invocation } from "../../command.ts";
import { print, printError, printJson, printProblems } from "../../output.ts";

interface Entry {
  name: string;
  version: string;
  folder: string;
  tools: string[];
  skills: string[];
  edited: string[];
  missing: string[];
  /** Skills that agents do not see, as when only the tools folder was copied here. */
  unlinked_skills: string[];
}

export async function run({ home, options }: Invocation<{ json?: boolean }>): Promise<number> {
  const { entries, problems } = await LocalPackages.use(home, (local) => ({
    entries: local.packages.map((installed) => toEntry(installed, local)),
    problems: local.problems,
  }));
  if (options.json) printJson(entries);
  else if (entries.length > 0) print(entries.map(toBlock).join("\n"));
  else printError("No packages. Install one with `mcp-discovery package install FILE`.");
  printProblems(problems, printError);
  return problems.length > 0 ? 1 : 0;
}

function toEntry({ folder, manifest }: InstalledPackage, local: LocalPackages): Entry {
  const { edited, missing } = findChanges(folder, manifest);
  const skills = skillsIn(pathsOf(manifest));
  return {
    name: manifest.name,
    version: manifest.version,
    folder,
    tools: manifest.tools.map(({ id }) => id),
    skills,
    edited,
    missing,
    unlinked_skills: skills.filter((skill) => local.skills.stateOf(skill, folder) !== "linked"),
  };
}

function toBlock(entry: Entry): string {
  const { folder, tools, skills, edited, missing, unlinked_skills } = entry;
  const fields = {
    folder: [folder],
    tools,
    skills,
    edited,
    "missing (install again to restore)": missing,
    "skills not linked (install again to link)": unlinked_skills,
  };
  const lines = Object.entries(fields).filter(([, values]) => values.length > 0);
  return [labelOf(entry), ...lines.map(([key, values]) => `  ${key}: ${values.join(", ")}`)].join("\n");
}
