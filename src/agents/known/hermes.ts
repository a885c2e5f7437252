import { attempt } from "../../base/files.ts";
import type { Agent } from "../agent.ts";
import { type EntryContext, filterOf, names, type Particulars, seconds } from "../dialect.ts";
import { valueAt } from "../formats/format.ts";
import { BRACED, ENV_PREFIXED } from "../variables.ts";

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
    const profile = attempt(() => Deno.readTextFileSync(join(root, "active_profile")).trim()) ?? "";
    const folder = /^[\w-]+$/.test(profile) && profile !== "default" ? join(root, "profiles", profile) : root;
    return { configs: [join(folder, "config.yaml")], skills: [join(folder, "skills")] };
  },
  format: "yaml",
  rootKey: "mcp_servers",
  entry: { filterKeys: ["tools.include", "tools.exclude"] },
  variables: { patterns: [BRACED, ENV_PREFIXED], builtIn: ["userHome", "workspaceFolder"] },
  dialect: { hasDotenv: true, read: readEntry },
  inherits: { only: ["PATH", "HOME", "USER", "LANG", "LC_ALL", "TERM", "SHELL", "TMPDIR", "XDG_*"] },
  // It lists again at once, but shows the model the new list only after the user's next message.
  followsListChanges: false,
  longestToolName: 44,
};

function readEntry({ entry }: EntryContext): Particulars {
  // An empty `include` is no filter, and any other makes `exclude` void.
  const only = names(valueAt(entry, ["tools", "include"]));
  return {
    filter: only?.length ? filterOf(only) : filterOf(undefined, names(valueAt(entry, ["tools", "exclude"]))),
    startSeconds: seconds(entry.connect_timeout),
    callSeconds: seconds(entry.timeout),
  };
}
