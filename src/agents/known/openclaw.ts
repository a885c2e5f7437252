import { dirname, join } from "node:path";
import type { AgentPaths } from "../../home/state.ts";
import { type Agent, ENTRY_CALL_SECONDS } from "../agent.ts";
import { type EntryContext, type EntryDetails, filterOf, names, namesIfAny, seconds, unprefixed } from "../dialect.ts";
import { valueAt } from "../../formats/format.ts";

export const openclaw: Agent = {
  name: "openclaw",
  title: "OpenClaw",
  programs: ["openclaw"],
  overrides: ["OPENCLAW_CONFIG_PATH", "OPENCLAW_STATE_DIR", "OPENCLAW_HOME"],
  places(machine) {
    const { join } = machine.path;
    const moved = machine.override("OPENCLAW_STATE_DIR");
    const folder = moved ?? join(machine.override("OPENCLAW_HOME") ?? machine.userHome, ".openclaw");
    return {
      configs: [machine.override("OPENCLAW_CONFIG_PATH") ?? join(folder, "openclaw.json")],
      skills: [join(folder, "skills"), ...moved ? [] : [machine.commonSkills()]],
    };
  },
  skills: {
    depth: 6,
    manualMark: "disable-model-invocation: true",
    moreFolders: ({ config, listIn }) => listIn(config, ["skills", "load", "extraDirs"]),
  },
  instructions: {
    setting: ["agents", "defaults", "workspace"],
    files: ({ dataFolder, configured: [workspace = join(dataFolder, "workspace")] }) => ({
      own: [join(workspace, "AGENTS.md")],
    }),
    writesDefaults: true,
    mostCharacters: 20_000,
  },
  format: "json5",
  serversPath: ["mcp", "servers"],
  entry: {
    timeLimits: { requestTimeoutMs: 1000 * ENTRY_CALL_SECONDS },
    takesCwd: true,
    remote: { http: { defaults: { transport: "streamable-http" } }, sse: { defaults: { transport: "sse" } } },
    filterKeys: ["toolFilter.include", "toolFilter.exclude"],
  },
  // Only names in upper case count, and `$${NAME}` is plain text.
  variables: { patterns: [/(?<!\$)\$\{(?<name>[A-Z_][A-Z\d_]*)\}/g] },
  dialect: { read: readEntry },
  inherits: { only: ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"] },
  followsListChanges: false,
  longestToolName: 49,
};

function readEntry({ name, entry, config }: EntryContext, { skills }: AgentPaths): EntryDetails {
  const only = namesIfAny(valueAt(entry, ["toolFilter", "include"]));
  const excluded = names(valueAt(entry, ["toolFilter", "exclude"])) ?? [];
  const denied = (names(valueAt(config, ["tools", "deny"])) ?? [])
    .flatMap((rule) => rule === "bundle-mcp" || rule === "group:plugins" ? ["*"] : unprefixed(rule, `${name}__`));
  return {
    entry: { type: entry.transport ?? entry.type ?? (entry.url ? "sse" : "stdio"), client_cert: entry.clientCert },
    filter: filterOf(only, [...excluded, ...denied]),
    startSeconds: seconds(entry.connectionTimeoutMs, 1000),
    callSeconds: seconds(entry.requestTimeoutMs, 1000),
    variablesFile: { path: join(dirname(skills[0]), ".env") },
  };
}
