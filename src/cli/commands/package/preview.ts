// The terminal's wording of what a package would install, and of how that went.
import compareVersions from "semver/functions/compare.js";
import { firstLine, inBrief, oneLine, plural, shellWord, shorten } from "../../../base/text.ts";
import type { Installed } from "../../../manage/packages/installing.ts";
import type { FileChange, Preview, ShownServer } from "../../../manage/packages/preview.ts";
import { labelOf } from "../../../packages/names.ts";
import { describeSource } from "../../../packages/repository/address.ts";

const DESCRIPTION_LENGTH = 100;
const MOST_DIFF_LINES = 400;

/** The author's words stay on their own line, where they cannot pass for ours. */
function section(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [`${title}:`, ...lines.map((line) => `  ${oneLine(line)}`)];
}

export function formatPreview(preview: Preview): string {
  const { source, previous_source, tools, tool_files, servers, changed_servers, missing } = preview;
  const toolLines = tools.flatMap(({ id, description, rights }) => [
    `${id} ${JSON.stringify(shorten(firstLine(description.trim()), DESCRIPTION_LENGTH))}`,
    `  rights: ${rights}`,
  ]);
  return [
    oneLine(`${headingOf(preview)}, in ${preview.folder}`),
    ...section("From", [...source ? [source] : [], ...preview.plugin_sources].map(describeSource)),
    ...section("Installed from", previous_source ? [describeSource(previous_source)] : []),
    ...changeLines(preview.changes),
    ...section("Tools", toolLines),
    ...section(
      "Tool files",
      tool_files.flatMap((
        { file, tagged, rights },
      ) => [tagged.length > 0 ? `${file}: ${tagged.join(", ")}` : file, `  rights: ${rights}`]),
    ),
    ...section("Tools that it no longer has", preview.removed_tools),
    ...section("Skills, which agents read as instructions", preview.skills),
    ...section("Skills that it no longer has", preview.removed_skills),
    ...section("Servers", servers.flatMap((server) => serverLines(server, changed_servers.includes(server.name)))),
    ...section("Servers that it no longer has", preview.removed_servers),
    ...section("Downloaded when the tools load", preview.downloads),
    ...section("Missing", missing.map(({ what, hint }) => `${what}. ${hint}`)),
    ...section("Left out", preview.left_out),
    ...section("Your edits, which stay", preview.kept_edits),
  ].join("\n");
}

function headingOf(preview: Preview): string {
  const { name, version, previous_version: previous, source, previous_source } = preview;
  if (previous === null) return `Install ${labelOf(preview)}`;
  if (source && previous_source) {
    return previous === version ? `Update ${labelOf(preview)}` : `Update ${name} from ${previous} to ${version}`;
  }
  if (source || previous_source) return `Replace ${name} ${previous} with ${version}`;
  if (previous === version) return `Reinstall ${labelOf(preview)}`;
  return `${compareVersions(version, previous) > 0 ? "Upgrade" : "Downgrade"} ${name} from ${previous} to ${version}`;
}

function serverLines({ name, runs, settings, variables }: ShownServer, hasChanged: boolean): string[] {
  const stateOf = ({ required, set }: ShownServer["variables"][number]): string =>
    set ? "gets your" : required ? "needs" : "can use";
  return [
    `${name}${hasChanged ? " (changed)" : ""}: ${runs}`,
    ...settings.map((setting) => `  ${setting}`),
    ...[...Map.groupBy(variables, stateOf)].map(([state, named]) =>
      `  ${state} ${named.map(({ name }) => name).join(", ")}`
    ),
  ];
}

function changeLines(changes: FileChange[]): string[] {
  // What has changed says more than the whole text of what is new.
  const edits = changes.filter(({ change, diff }) => change === "changed" && diff)
    .flatMap(({ path, diff }) => [oneLine(path), ...diff!.split("\n").map((line) => `  ${shorten(line, 1000)}`)]);
  const more = edits.length - MOST_DIFF_LINES;
  return [
    ...section("Files", changes.map(({ path, change }) => `${change}: ${path}`)),
    ...edits.length > 0 ? ["Changes:", ...edits.slice(0, MOST_DIFF_LINES).map((line) => `  ${line}`)] : [],
    ...more > 0 ? [`  And ${plural(more, "more line")}. With --json, this command prints them all.`] : [],
  ];
}

export function formatInstalled(
  preview: Preview,
  { tools, servers, unsharedSkills, waitsForTrust, agentChanges }: Installed,
): string {
  const serverLine = ({ name, tools, needsSignIn, keptBy }: Installed["servers"][number]): string[] => [
    ...needsSignIn
      ? [`To sign in to ${name}, run: mcp-discovery server login ${shellWord(name)}`]
      : !tools
      ? [`The server ${name} is still starting. \`mcp-discovery server list\` shows how that went.`]
      : tools.length > 0
      ? [`The server ${name} has ${plural(tools.length, "tool")}: ${inBrief(tools)}.`]
      : [],
    ...keptBy.length > 0 ? [`${name} is not given to ${keptBy.join(", ")}, which has it, or one of its name.`] : [],
  ];
  const sharing = `mcp-discovery share skills ${
    unsharedSkills.length > 5 ? "--all" : unsharedSkills.map(shellWord).join(" ")
  }`;
  return [
    `Installed ${labelOf(preview)}.`,
    ...preview.source && tools.length > 0 ? [`It has ${plural(tools.length, "tool")}: ${inBrief(tools)}.`] : [],
    ...servers.flatMap(serverLine),
    ...agentChanges,
    ...preview.source && unsharedSkills.length > 0 ? [`To give your agents its skills, run: ${sharing}`] : [],
    ...waitsForTrust ? ["This project is not trusted yet, so none of it is in use. Run: mcp-discovery trust"] : [],
  ].join("\n");
}
