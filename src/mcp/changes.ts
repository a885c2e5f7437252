// Notices when what a list request gives has changed. An edit to a tool's body alone is no such change.
import type { Tool } from "../catalog/types.ts";
import type { Session } from "../session/session.ts";

export type Change = { kind: "tools" | "prompts" | "resources" } | { kind: "updated"; uri: string };

export const LIST_CHANGES: Change[] = [{ kind: "tools" }, { kind: "prompts" }, { kind: "resources" }];

const LISTED_FIELDS = [
  "id",
  "name",
  "description",
  "inputSchema",
  "outputSchema",
  "readOnly",
  "destructive",
  "idempotent",
  "openWorld",
  "extras",
] as const;

/** `listedNow` gives the tools that the agent is shown, which in a short list are not all that it may use. */
export function followChanges(
  { toolbox, offers }: Session,
  listedNow: () => Tool[],
  listener: (change: Change) => void,
): void {
  const offered = (): { prompts: string; resources: string } => ({
    prompts: JSON.stringify(offers.prompts()),
    resources: JSON.stringify([offers.resources(), offers.templates()]),
  });
  let last = { tools: toolbox.tools(), listed: listedNow(), ...offered() };
  toolbox.onChange(() => {
    const before = last;
    const tools = toolbox.tools();
    if (tools === before.tools) return;
    last = { tools, listed: listedNow(), ...offered() };
    const isSame = last.listed.length === before.listed.length &&
      last.listed.every((tool, index) => looksTheSame(tool, before.listed[index]));
    if (!isSame) listener({ kind: "tools" });
    for (const kind of ["prompts", "resources"] as const) if (last[kind] !== before[kind]) listener({ kind });
  });
  offers.onResourceUpdated((uri) => listener({ kind: "updated", uri }));
}

function looksTheSame(a: Tool, b: Tool): boolean {
  return a === b || LISTED_FIELDS.every((field) => a[field] === b[field]);
}
