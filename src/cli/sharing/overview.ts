// Who has what: every skill and server on the machine, as `share` and `doctor` show them.
import { basename, dirname } from "node:path";
import { knownAgents } from "../../agents/known_agents.ts";
import { AGENTS } from "../../agents/registry.ts";
import { type Problem, ProblemError } from "../../base/problem.ts";
import { compareText } from "../../base/text.ts";
import { CatalogReader } from "../../catalog/reader.ts";
import type { Home } from "../../home/home.ts";
import { type Selection, selectionOf, type ShareKind } from "../../home/selection.ts";
import { SettingsFile } from "../../home/settings.ts";
import { readState, type State } from "../../home/state.ts";
import { listingKey } from "../../servers/definition.ts";
import { takeInventory } from "../../servers/inventory.ts";
import { listingProblems, readListing } from "../../servers/listings.ts";
import { isUpstream, offeredTools, serverOf } from "../../servers/shared_server.ts";
import { sees } from "../../skills/plan.ts";
import { inspectSkills } from "../../skills/sync.ts";

/** One skill or server. Nothing of a server's definition is here. */
export interface Item {
  name: string;
  /** Every name that selects it. */
  aliases: string[];
  /** The agent that it comes from, or the folder where that is no one agent's. */
  source: string;
  /** A skill's folder, or the config that defines a server. */
  path: string;
  isShared: boolean;
  /** The agents that can use it, as their own or through us. */
  agents: string[];
  /** What keeps it from others although it is selected, as the end of a sentence that begins with its name. */
  note?: string;
  /** How many tools a shared server has, once that is known. */
  tools?: number;
}

export interface Overview {
  items: Item[];
  /** What is in the way of sharing something. */
  problems: Problem[];
  /** What is shared and does not work. */
  faults: Problem[];
}

export function savedSelection(home: Home, kind: ShareKind): Selection {
  const { settings, problems } = new SettingsFile(home).read();
  if (!settings) throw new ProblemError({ ...problems[0], hint: "Mend the file first." });
  return selectionOf(settings, kind);
}

export async function overviewOf(
  home: Home,
  kind: ShareKind,
  selection: Selection = savedSelection(home, kind),
  state: State = readState(home),
): Promise<Overview> {
  const look = kind === "skills" ? skillsOverview : serversOverview;
  const overview = await look(home, selection, state);
  overview.items.sort((a, b) => compareText(a.name, b.name));
  return overview;
}

function skillsOverview(home: Home, selection: Selection, state: State): Overview {
  const { skills, readers, changes, problems } = inspectSkills(home, selection, state);
  const items = skills.map((skill): Item => {
    const { name, origin, isShared, withheld } = skill;
    const missing = changes.filter(({ action, target }) => action === "link" && target === origin.realPath);
    const linkedInto = skill.linkedInto.filter((root) => !missing.some(({ path }) => dirname(path) === root.path));
    return {
      name,
      aliases: [name, basename(origin.path)],
      source: origin.root.label,
      path: origin.path,
      isShared,
      agents: readers.filter((reader) => sees(reader, { ...skill, linkedInto })).map((reader) => reader.name),
      note: withheld,
    };
  });
  return { items, problems, faults: [] };
}

async function serversOverview(home: Home, selection: Selection, state: State): Promise<Overview> {
  const reader = new CatalogReader(home);
  const previous = reader.current().sources.filter(isUpstream).map(serverOf);
  reader.close();
  const { servers, unreadable, problems } = await takeInventory(knownAgents(state), selection, previous);
  const faults: Problem[] = [];
  const items = servers.flatMap(({ origin, entries, shared, withheld }): Item[] => {
    const listing = readListing(home, listingKey(origin));
    if (listing?.isSelf) return [];
    if (shared && listing) faults.push(...listingProblems(shared.reference, listing));
    const tools = shared && listing && offeredTools(shared.reference, listing.tools).length;
    const hasIt = (agent: string): boolean =>
      entries.some((entry) => entry.agent === agent && entry.isEnabled) ||
      (!!tools && agent in state.agents && !shared!.owners.includes(agent));
    const fault = shared && listing?.fault;
    return [{
      name: origin.name,
      aliases: entries.map(({ name }) => name),
      source: origin.agent,
      path: origin.config,
      isShared: !!shared && !(fault && !tools),
      agents: AGENTS.map(({ name }) => name).filter(hasIt),
      note: withheld ?? fault?.reason.replace("is not shared: it ", "").replace(/(\. It printed)?:[^]*/, ""),
      tools,
    }];
  });
  return { items, problems: [...unreadable, ...problems], faults };
}
