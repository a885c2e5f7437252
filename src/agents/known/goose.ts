import { dirname, join } from "node:path";
import { type Agent, ENTRY_CALL_SECONDS } from "../agent.ts";
import { approvalRules } from "../approvals.ts";
import {
  type EntryContext,
  type EntryDetails,
  filterOf,
  forwarding,
  names,
  namesIfAny,
  seconds,
  unprefixed,
} from "../dialect.ts";
import { valueAt } from "../../formats/format.ts";

const SERVER_TYPES = ["stdio", "streamable_http", "sse"];

export const goose: Agent = {
  name: "goose",
  title: "Goose",
  // `goose` may be the tool for database migrations.
  programs: [],
  overrides: ["GOOSE_PATH_ROOT", "XDG_CONFIG_HOME"],
  places(machine) {
    const { join } = machine.path;
    const root = machine.override("GOOSE_PATH_ROOT") ??
      (machine.os === "windows" ? machine.appData("Block", "goose") : undefined);
    const folder = root ? join(root, "config") : machine.xdgConfig("goose");
    return {
      configs: [join(folder, "config.yaml")],
      skills: [join(folder, "skills"), machine.commonSkills(), machine.inHome(".claude", "skills")],
    };
  },
  projectSkills: [".agents/skills", ".goose/skills", ".claude/skills"],
  instructions: {
    files: ({ configFolder, machine }) => ({
      own: [join(configFolder, ".goosehints")],
      others: [join(configFolder, "AGENTS.md"), machine.inHome(".agents", "AGENTS.md")],
    }),
  },
  format: "yaml",
  serversPath: ["extensions"],
  entry: {
    defaults: { type: "stdio", enabled: true },
    timeLimits: { timeout: ENTRY_CALL_SECONDS },
    takesCwd: true,
    nameKey: "name",
    commandKey: "cmd",
    environmentKey: "envs",
    remote: { http: { defaults: { type: "streamable_http", enabled: true }, urlKey: "uri" } },
    filterKeys: ["available_tools"],
  },
  // It fills in references only in an address and in headers.
  variables: { patterns: [] },
  dialect: { sideFiles: ({ config }) => [join(dirname(config), "permission.yaml")], read: readEntry },
  inherits: {},
  followsListChanges: false,
  longestToolName: 49,
};

function readEntry({ name, entry, sides: [permissions] }: EntryContext): EntryDetails {
  if (entry.type && !SERVER_TYPES.includes(String(entry.type))) {
    return { isProvided: true, obstacle: "is a part of Goose, which only Goose can start" };
  }
  const toolsUnder = (list: string): string[] =>
    (names(valueAt(permissions, ["user", list])) ?? []).flatMap((tool) => unprefixed(tool, `${name}__`));
  const hasReferences = /\$[{\w]/.test(JSON.stringify([entry.uri, entry.headers]));
  return {
    obstacle: hasReferences
      ? "has variables in its address or headers, which Goose fills in from its own store"
      : undefined,
    filter: filterOf(namesIfAny(entry.available_tools), toolsUnder("never_allow")),
    approvals: [
      ...approvalRules(toolsUnder("always_allow"), "allow", "always_allow"),
      ...approvalRules(toolsUnder("ask_before"), "ask", "ask_before"),
    ],
    callSeconds: seconds(entry.timeout),
    // Goose takes these from its environment, or else from the keychain, which we never read.
    env: forwarding(names(entry.env_keys) ?? []),
  };
}
