import { basename, join } from "node:path";
import { matcher } from "../../base/glob.ts";
import { isObject } from "../../base/json.ts";
import { valueAt } from "../../formats/format.ts";
import type { AgentPaths } from "../../home/state.ts";
import { type Agent, ENTRY_CALL_SECONDS } from "../agent.ts";
import { approvalRules } from "../approvals.ts";
import { entriesOf, type EntryContext, type EntryDetails, seconds, unprefixed } from "../dialect.ts";
import { type InstructionFiles, type InstructionsContext, RULE_FILE } from "../instructions_rule.ts";
import { beside, spellingsOf } from "../tool_rules.ts";
import { ENV_WITHOUT_DOLLAR } from "../variables.ts";

/** In any folder that it takes a config from. The later wins. */
const CONFIGS = ["opencode.json", "opencode.jsonc"];

export const opencode: Agent = {
  name: "opencode",
  title: "opencode",
  programs: ["opencode"],
  overrides: ["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "XDG_CONFIG_HOME"],
  places(machine) {
    const { join } = machine.path;
    const usual = machine.xdgConfig("opencode");
    const added = machine.override("OPENCODE_CONFIG_DIR");
    const named = machine.override("OPENCODE_CONFIG");
    // It merges all of these, so any one will do.
    const names = [...CONFIGS, ...added ? [] : ["config.json"]];
    return {
      configs: named ? [named] : names.map((name) => join(added ?? usual, name)),
      folder: added ?? usual,
      skills: [join(usual, "skills"), machine.commonSkills(), machine.inHome(".claude", "skills")],
    };
  },
  skills: {
    depth: Infinity,
    looksInsideSkills: true,
    moreFolders(context) {
      // Of the files that it merges, the last to have a list wins.
      const lists = mergedConfigs(context).map((file) => context.listIn(file, ["skills", "paths"]));
      return [...beside(context.config, "skill", "skills"), ...lists.findLast((list) => list.length > 0) ?? []];
    },
    switchedOff(context, project) {
      const { valueIn } = context;
      const files = [...mergedConfigs(context), ...project ? CONFIGS.map((name) => join(project, name)) : []];
      // One word stands for every skill, and the last rule that matches wins.
      const rules = files.flatMap((file) => [valueIn(file, ["tools", "skill"]), valueIn(file, ["permission", "skill"])])
        .flatMap((value): [string, unknown][] =>
          value === undefined || isObject(value) ? entriesOf(value) : [["*", value]]
        );
      return ({ names }) => {
        const [, verdict = true] = rules.findLast(([pattern]) => names.some(matcher([pattern]))) ?? [];
        return verdict !== true && verdict !== "allow";
      };
    },
  },
  projectSkills: [".opencode/skills", ".claude/skills", ".agents/skills"],
  projectConfigs: CONFIGS,
  instructions: {
    // A new AGENTS.md would hide Claude Code's file, which it reads in the absence of one.
    setting: ["instructions"],
    listsFiles: true,
    files: (context) => instructionFiles(context.dataFolder, context),
  },
  format: "json",
  serversPath: ["mcp"],
  entry: {
    defaults: { type: "local" },
    timeLimits: { timeout: 1000 * ENTRY_CALL_SECONDS },
    hasCommandList: true,
    environmentKey: "environment",
    remote: { http: { defaults: { type: "remote" } }, sse: { defaults: { type: "remote" } } },
  },
  variables: { patterns: [ENV_WITHOUT_DOLLAR] },
  dialect: {
    mergedConfigs,
    references: [/\{file:(?<file>[^}]+)\}/g],
    projectSwitches: { entryKeys: ["enabled", "timeout"] },
    read: readEntry,
    redirectUri: "http://127.0.0.1:19876/mcp/oauth/callback",
  },
  toolRules: {
    files: (paths) => [...mergedConfigs(paths), ...beside(paths.skills[0], "agent", "agents")],
    projectFiles: [...CONFIGS, ".opencode/opencode.json", ".opencode/agent", ".opencode/agents"],
    // A key with a verdict, in JSON or in YAML.
    mention: (server) =>
      new RegExp(
        String.raw`(?<![\w-])${spellingsOf(server)}(_[\w*-]+|\*)(?=["']?\s*:\s*["']?(allow|ask|deny|true|false|\{))`,
      ),
  },
  inherits: {},
  followsListChanges: true,
  // It never shortens a name, and model providers refuse one over 64.
  longestToolName: 50,
};

export function instructionFiles(folder: string, { machine, configured }: InstructionsContext): InstructionFiles {
  return {
    own: [join(folder, "AGENTS.md"), machine.inHome(".claude", "CLAUDE.md")],
    others: configured.filter(machine.path.isAbsolute),
    added: join(folder, RULE_FILE),
  };
}

/** Those in its usual folder, and then those that a variable adds. */
function mergedConfigs({ config, skills }: AgentPaths): string[] {
  const usual = beside(skills[0], "config.json", ...CONFIGS);
  if (usual.includes(config)) return usual;
  return [...usual, ...CONFIGS.includes(basename(config)) ? beside(config, ...CONFIGS) : [config]];
}

function readEntry({ name, entry, config }: EntryContext): EntryDetails {
  const prefix = `${name.replace(/[^\w-]/g, "_")}_`;
  // The default agent's rules come after the general ones.
  const rules = [config, valueAt(config, ["agent", String(config.default_agent ?? "build")])].flatMap((scope) => {
    const permission = valueAt(scope, ["permission"]);
    // One word stands for every tool, and a tool's own "*" for every call to it.
    return [valueAt(scope, ["tools"]), typeof permission === "string" ? { "*": permission } : permission].flatMap(
      entriesOf,
    );
  });
  const verdicts = rules.flatMap(([pattern, verdict]) =>
    unprefixed(pattern, prefix).map((tool) => ({ tool, verdict: valueAt(verdict, ["*"]) ?? verdict }))
  );
  return {
    filter: verdicts.map(({ tool, verdict }) => [tool, verdict !== false && verdict !== "deny"]),
    approvals: verdicts.flatMap(({ tool, verdict }) =>
      verdict === "ask" || verdict === "allow" ? approvalRules([tool], verdict, "permission") : []
    ),
    callSeconds: seconds(entry.timeout, 1000) ?? seconds(valueAt(config, ["experimental", "mcp_timeout"]), 1000),
  };
}
