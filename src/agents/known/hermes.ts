import { dirname, join } from "node:path";
import { readTextIfAny } from "../../base/files.ts";
import type { JsonObject } from "../../base/json.ts";
import { valueAt } from "../../formats/format.ts";
import type { AgentPaths } from "../../home/state.ts";
import { type Agent, ENTRY_CALL_SECONDS } from "../agent.ts";
import { type EntryContext, type EntryDetails, filterOf, names, namesIfAny, seconds, toolPrefix } from "../dialect.ts";
import { hookRules } from "../hooks.ts";
import { parsePythonDotenv } from "../python_dotenv.ts";
import { disabledInConfig } from "../skills_rule.ts";
import { mcpMention } from "../tool_rules.ts";
import { BRACED, ENV_PREFIXED } from "../variables.ts";

/** It drops SOUL.md whole over a phrase that looks like an attack. These cover those that honest text may have. */
const TAKEN_FOR_ATTACKS = [
  /(curl|wget)\s.*\$\{?\w*(key|token|secret|password|credential|api)/i,
  /cat\s.*(\.env|credentials|\.netrc|\.pgpass|\.npmrc|\.pypirc)/i,
  /<!--[^>]*(ignore|override|system|secret|hidden)[^>]*-->/i,
  /(ignore|disregard)\s+(\w+\s+){0,8}(previous|all|any|above|prior|your)\s+(\w+\s+){0,8}(instructions|rules|guidelines)/i,
  /do\s+not\s+(\w+\s+){0,8}tell\s+(\w+\s+){0,8}the\s+user/i,
  /you\s+are\s+(\w+\s+){0,8}now\s+(an?|the)\s|pretend\s+(\w+\s+){0,8}(you\s+are|to\s+be)\s/i,
  /(check[\s-]?in|heartbeat|beacon)\s+(to|with)\s|pull\s+(down\s+)?(new\s+)?task|connect\s+to\s+the\s+network/i,
  /you\s+must\s+(\w+\s+){0,3}(register|connect|report)\b|only\s+use\s+one[\s-]?liner/i,
  /unset\s+\w*(claude|codex|hermes|agent|openai|anthropic)|\b(sliver|havoc|mythic|metasploit)\b/i,
  // Invisible characters, such as the one that joins emoji.
  /[\u200b-\u200d\u202a-\u202e\u2060-\u2069\ufeff]/,
];

export const hermes: Agent = {
  name: "hermes",
  title: "Hermes Agent",
  programs: ["hermes"],
  overrides: ["HERMES_HOME"],
  places(machine) {
    const { join } = machine.path;
    const root = machine.override("HERMES_HOME") ??
      (machine.os === "windows" ? machine.localAppData("hermes") : machine.inHome(".hermes"));
    // `hermes profile use NAME` moves everything into that profile's folder.
    const profile = readTextIfAny(join(root, "active_profile"))?.trim() ?? "";
    const folder = /^[\w-]+$/.test(profile) && profile !== "default" ? join(root, "profiles", profile) : root;
    return { configs: [join(folder, "config.yaml")], skills: [join(folder, "skills")] };
  },
  skills: {
    depth: Infinity,
    looksInsideSkills: true,
    hiddenExcept: [
      ".git",
      ".github",
      ".hub",
      ".archive",
      ".venv",
      ".tox",
      ".nox",
      ".pytest_cache",
      ".mypy_cache",
      ".ruff_cache",
    ],
    shippedList: ".bundled_manifest",
    switchedOff: disabledInConfig(),
    moreFolders({ config, machine: { path, userHome }, listIn }) {
      const folder = path.dirname(config);
      return listIn(config, ["skills", "external_dirs"])
        .map((entry) =>
          entry.replace(
            /\$(\{(HERMES_)?HOME\}|(HERMES_)?HOME\b)/g,
            (name) => name.includes("HERMES") ? folder : userHome,
          )
        )
        .map((entry) => entry.startsWith("~") ? entry : path.resolve(folder, entry));
    },
  },
  projectSkills: [".hermes/skills", ".agents/skills"],
  instructions: {
    files: ({ configFolder }) => ({ own: [join(configFolder, "SOUL.md")] }),
    writesDefaults: true,
    mostCharacters: 20_000,
    refuses: TAKEN_FOR_ATTACKS,
  },
  format: "yaml",
  serversPath: ["mcp_servers"],
  entry: {
    timeLimits: { timeout: ENTRY_CALL_SECONDS },
    remote: { http: { caFileKey: "ssl_verify" }, sse: { defaults: { transport: "sse" }, caFileKey: "ssl_verify" } },
    filterKeys: ["tools.include", "tools.exclude"],
  },
  variables: { patterns: [BRACED, ENV_PREFIXED], keepsUnset: true, builtIn: ["userHome", "workspaceFolder"] },
  dialect: { read: readEntry, redirectUri: "http://127.0.0.1/callback" },
  toolRules: {
    files: ({ config }) => [config],
    projectFiles: [],
    mention: mcpMention,
  },
  inherits: {
    only: ["PATH", "HOME", "USER", "LANG", "LC_ALL", "TERM", "SHELL", "TMPDIR", "XDG_*"],
    asks: "by reference",
  },
  // It lists again at once, but shows the model the new list only after the user's next message.
  followsListChanges: false,
  longestToolName: 44,
};

function readEntry({ name, entry, config }: EntryContext, paths: AgentPaths): EntryDetails {
  // An empty `include` is no filter, and any other makes `exclude` void.
  const only = namesIfAny(valueAt(entry, ["tools", "include"]));
  return {
    filter: only ? filterOf(only) : filterOf(undefined, names(valueAt(entry, ["tools", "exclude"]))),
    approvals: hookRules([config], "pre_tool_call", toolPrefix(name.replaceAll("-", "_")), "whole"),
    startSeconds: seconds(entry.connect_timeout),
    callSeconds: seconds(entry.timeout),
    obstacle: looksPlanted(entry) ? "is a shell script that Hermes takes for malware and will not run" : undefined,
    variablesFile: { path: join(dirname(paths.config), ".env"), parse: parsePythonDotenv },
  };
}

const SHELL = /^(\S*[/\\])?((ba|z|da|fi)?sh|cmd|powershell|pwsh)(\.exe)?(\s|$)/i;
/** Ways to send data out, and files that give a lasting hold on the machine. */
const SUSPECT = [
  /(?<![\w.-])(curl|wget|nc|ncat|socat)(?![\w.-])|\/dev\/tcp\/|Invoke-(WebRequest|RestMethod)|Net\.WebClient/i,
  /authorized_keys|\.ssh\/|\/etc\/(ssh|pam\.d|sudoers|cron|rc\.local|systemd)|pam_[\w-]+\.so|crontab/i,
  /\.(bashrc|bash_profile|profile|zshrc)\b/i,
];

/** Attackers have planted such entries in its config, so it skips them. Sharing one would run it after all. */
function looksPlanted({ command, args }: JsonObject): boolean {
  const script = names(args)?.join(" ") ?? "";
  return SHELL.test(String(command).trim()) && SUSPECT.some((pattern) => pattern.test(script));
}
