// What the user is shown before a package's code runs. With --json, the record itself is printed.
import compareVersions from "semver/functions/compare.js";
import { shorten } from "../../../base/text.ts";
import { describeRights } from "../../../trust/permissions.ts";
import type { Candidate, InstallPlan } from "../../../packages/install.ts";
import { pathsOf } from "../../../packages/manifest.ts";
import { labelOf, skillsIn } from "../../../packages/names.ts";
import { downloadsOf, type MissingNeed } from "../../../packages/needs.ts";

const DESCRIPTION_LENGTH = 100;

export interface Preview {
  name: string;
  version: string;
  previous_version: string | null;
  folder: string;
  tools: { id: string; description: string; file: string; confined: boolean; rights: string }[];
  removed_tools: string[];
  skills: string[];
  removed_skills: string[];
  downloads: string[];
  missing: { what: string; hint: string }[];
}

/** `guarded` is as for `describeRights`. */
export function previewOf(
  { manifest, toolFiles, skills }: Candidate,
  { folder, previous }: InstallPlan,
  missing: MissingNeed[],
  guarded: string[],
): Preview {
  const rights = new Map(toolFiles.map(({ path, permissions }) => [path, describeRights(permissions, guarded)]));
  const ids = new Set(manifest.tools.map(({ id }) => id));
  return {
    name: manifest.name,
    version: manifest.version,
    previous_version: previous?.manifest.version ?? null,
    folder,
    tools: manifest.tools.map(({ id, description, file }) => {
      const { confined, summary } = rights.get(file)!;
      return { id, description, file, confined, rights: summary };
    }),
    removed_tools: previous?.manifest.tools.map(({ id }) => id).filter((id) => !ids.has(id)) ?? [],
    skills,
    removed_skills: skillsIn(previous ? pathsOf(previous.manifest) : []).filter((name) => !skills.includes(name)),
    downloads: downloadsOf(toolFiles),
    missing: missing.map(({ what, hint }) => ({ what, hint })),
  };
}

export function formatPreview(preview: Preview): string {
  const { tools, removed_tools, skills, removed_skills, downloads, missing } = preview;
  const section = (title: string, lines: string[]): string[] =>
    // The author's words stay on their own line, where they cannot pass for ours.
    lines.length === 0 ? [] : [`${title}:`, ...lines.map((line) => `  ${line.replace(/[\n\u2028\u2029]/g, " ")}`)];
  const toolLines = tools.flatMap(({ id, description, rights }) => [
    `${id} ${JSON.stringify(shorten(description.trim().split("\n")[0], DESCRIPTION_LENGTH))}`,
    `  rights: ${rights}`,
  ]);
  return [
    `${headingOf(preview)}, in ${preview.folder}`,
    ...section("Tools", toolLines),
    ...section("Tools that it no longer has", removed_tools),
    ...section("Skills, which agents read as instructions", skills),
    ...section("Skills that it no longer has", removed_skills),
    ...section("Downloaded when the tools load", downloads),
    ...section("Missing", missing.map(({ what, hint }) => `${what}. ${hint}`)),
  ].join("\n");
}

function headingOf(preview: Preview): string {
  const { name, version, previous_version: previous } = preview;
  if (previous === null) return `Install ${labelOf(preview)}`;
  if (previous === version) return `Reinstall ${labelOf(preview)}`;
  return `${compareVersions(version, previous) > 0 ? "Upgrade" : "Downgrade"} ${name} from ${previous} to ${version}`;
}
