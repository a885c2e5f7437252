// One look at the agents' skills, servers or instructions. It runs in the daemon's sharing child.
import { messageOf, ProblemError } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import { openLog } from "../home/log.ts";
import { type AnyShareKind, excludedFromInstructions, type Selection, selectionOf } from "../home/selection.ts";
import { type Settings, SettingsFile } from "../home/settings.ts";
import type { SharedServer } from "../servers/shared_server.ts";
import { Project } from "../trust/project.ts";
import type { AgentScanReport } from "./sharing_child.ts";

function currentSettings(home: Home): Settings {
  const { settings, problems } = new SettingsFile(home).read();
  if (!settings) throw new ProblemError(problems[0]);
  return settings;
}

async function scanInstructions(home: Home): Promise<AgentScanReport> {
  const { syncInstructions } = await import("../instructions/sync.ts");
  const { changes, problems, watch } = await syncInstructions(
    home,
    () => excludedFromInstructions(currentSettings(home)),
  );
  const log = openLog(home);
  for (const { file } of changes) log(`Updated the shared instructions in ${file}`);
  return { servers: [], problems, watch };
}

async function scanSkills(
  home: Home,
  project: Project | undefined,
  selection: () => Selection,
): Promise<AgentScanReport> {
  const { changes, problems, watch } = project
    ? (await import("../skills/project.ts")).syncProjectSkills(home, project, selection)
    : (await import("../skills/sync.ts")).syncSkills(home, selection);
  const log = openLog(home);
  for (const { action, path, target } of changes) {
    log(action === "link" ? `Linked skill ${path} to ${target}` : `Unlinked skill ${path}`);
  }
  return { servers: [], problems, watch };
}

async function scan(
  home: Home,
  kind: AnyShareKind,
  project: Project | undefined,
  previous: SharedServer[],
): Promise<AgentScanReport> {
  if (kind === "instructions") return await scanInstructions(home);
  const selection = (): Selection => selectionOf(currentSettings(home), kind);
  if (kind === "skills") return await scanSkills(home, project, selection);
  const { scanProjectServers, scanServers } = await import("./read_servers.ts");
  return await (project
    ? scanProjectServers(home, project, selection, previous)
    : scanServers(home, selection, previous));
}

export async function readAgents(
  home: Home,
  kind: AnyShareKind,
  projectRoot: string | undefined,
  previous: SharedServer[],
): Promise<AgentScanReport> {
  const project = projectRoot ? new Project(projectRoot) : undefined;
  return await scan(home, kind, project, previous).catch((error) => {
    const problem = error instanceof ProblemError ? error.problem : {
      file: home.root,
      message: `Cannot share ${kind}: ${messageOf(error)}`,
      hint: "Fix that, and run `mcp-discovery restart`.",
    };
    return { servers: previous, problems: [problem], watch: { folders: [], paths: [] } };
  });
}
