// Every tool against the agents: who has it, and why not.
import { asksFor, ruleFor } from "../../agents/approvals.ts";
import { AGENTS } from "../../agents/registry.ts";
import { attempt, isWithin } from "../../base/files.ts";
import { matcher } from "../../base/glob.ts";
import { compareText } from "../../base/text.ts";
import type { DescribedSource, ServerSource, Source } from "../../catalog/types.ts";
import { accessOf } from "../../home/access.ts";
import { askSettingFor } from "../../home/ask_setting.ts";
import type { Home } from "../../home/home.ts";
import { listSettingsOf } from "../../home/list_settings.ts";
import { type Selection, selectionOf, selectsFor } from "../../home/selection.ts";
import { SettingsFile } from "../../home/settings.ts";
import { emptyState, readState } from "../../home/state.ts";
import { labelOf } from "../../packages/names.ts";
import { readListing } from "../../servers/listing/listings.ts";
import { describeServer, isGivenTo, isUpstream, serverOf } from "../../servers/shared_server.ts";
import type { Toolbox } from "../../session/toolbox.ts";
import type { Rights } from "../../trust/permissions.ts";
import { readableNamedEntries } from "../moving/entries.ts";
import { unsharedServers } from "../servers/unshared.ts";
import { describeTools } from "../tools/tool_list.ts";
import { despite, exceptionsAmong, OFF, ON, type Reach, type Reaches } from "./reach.ts";
import { EVERYTHING } from "./reselect.ts";

export interface ToolRow extends Reaches {
  id: string;
  description: string;
  /** Its file, or its server's definition. */
  source: string;
  server?: string;
  package?: string;
  /** It exists in this project only. */
  isProjects: boolean;
  rights: Rights;
  isPinned: boolean;
  /** The agents that have pinned it for themselves. */
  pinnedFor: string[];
  /** It needs a yes, by the `ask` setting or by the rules of its server's owner. */
  asks: boolean;
  /** The agents in which it needs a yes. */
  asksIn: string[];
  /** As whom it can be tried, where its server is not given to all. Null is the user, with no agent. */
  callers?: (string | null)[];
}

export interface ToolTable {
  rows: ToolRow[];
  /** The servers that only named entries run, and whose tools are not known. */
  unlisted: string[];
}

export async function toolsAgainst(toolbox: Toolbox, agents: string[]): Promise<ToolTable> {
  const { daemon } = toolbox;
  const state = attempt(() => readState(daemon.home)) ?? emptyState();
  // Our switches apply to the servers that an agent's own entries run through us.
  const entries = await readableNamedEntries(daemon.home, AGENTS.filter(({ name }) => agents.includes(name)), state);
  // Only the user's own settings are switched, and a project's may add to them.
  const [settings, users] = [toolbox.settings(), new SettingsFile(daemon.home).read().settings];
  const { tools, disabledTools, sources: published } = daemon.catalog();
  const { listed, unlisted } = await onlyInNamedEntries(daemon.home, entries.map(({ server }) => server), published);
  const sources = [...published, ...listed.map(({ source }) => source)];
  const servers = new Map(
    sources.filter(isUpstream).map((source) => {
      const selection = selectionOf(settings ?? {}, "servers");
      const { reference } = serverOf(source);
      const withheld = exceptionsAmong(agents, (agent) => reachOfServersTools(source, selection, agent));
      const named = entries.filter(({ server }) => !reference.project && server === reference.name).map(({ agent }) =>
        agent.name
      );
      const callers = [null, ...agents].filter((agent) => isGivenTo(serverOf(source), agent ?? undefined));
      return [source.id, { ...reference, withheld, named, callers }];
    }),
  );
  const reachOf = (agent?: string, isNamedEntry = false): (id: string) => Reach => {
    const [here, everywhere, others] = [accessOf(settings, { agent }), accessOf(users, { agent }), accessOf(users)];
    const isSwitchedOff = matcher((agent === undefined ? users : users?.agents?.[agent])?.disabled_tools ?? []);
    return (id) => {
      const denial = here(id);
      if (!denial) return ON;
      if (!everywhere(id)) return { state: "barred", why: "This project's config.json switches it off." };
      if (agent !== undefined && users && others(id)) return { state: "barred", why: "It is off for all agents." };
      if (isSwitchedOff(id)) return OFF;
      // What is left is `allowed_tools`, which does not apply to a named entry.
      return isNamedEntry && users ? ON : { state: "barred", why: `It ${denial}.` };
    };
  };
  const [forAll, reaches] = [reachOf(), new Map(agents.map((agent) => [agent, reachOf(agent)]))];
  const namedReaches = new Map(agents.map((agent) => [agent, reachOf(agent, true)]));
  const isPinned = matcher(listSettingsOf(settings, undefined).pinned);
  const ownPins = new Map(agents.map((agent) => [agent, matcher(settings?.agents?.[agent]?.pinned_tools ?? [])]));

  const faults = new Map(sources.map((source) => [source.id, faultOf(daemon.home, source)]));

  const all = [...tools, ...disabledTools, ...listed.flatMap(({ tools }) => tools)].sort((a, b) =>
    compareText(a.id, b.id)
  );
  const rows = describeTools(toolbox, all).map(({ tool, tool: { id, description, source }, from, rights }) => {
    const server = servers.get(source);
    const fault = faults.get(source);
    const ownerAsks = !!server?.approvals?.some(({ rules }) => {
      const rule = ruleFor(rules, JSON.parse(tool.binding));
      return rule && asksFor(rule, tool);
    });
    const reachFor = (agent: string): Reach =>
      server?.named.includes(agent) ? namedReaches.get(agent)!(id) : server?.withheld[agent] ?? reaches.get(agent)!(id);
    return {
      id,
      description,
      source,
      server: server?.name,
      package: from && labelOf(from),
      isProjects: server ? !!server.project : !!daemon.project && isWithin(source, daemon.project.folder),
      rights,
      isPinned: isPinned(id),
      pinnedFor: agents.filter((agent) => ownPins.get(agent)!(id)),
      asks: askSettingFor(settings, undefined, id) ?? ownerAsks,
      asksIn: agents.filter((agent) => askSettingFor(settings, agent, id) ?? ownerAsks),
      callers: server?.callers,
      forAll: despite(fault, forAll(id)),
      exceptions: exceptionsAmong(agents, (agent) => despite(fault, reachFor(agent))),
    };
  });
  return { rows, unlisted };
}
/** The `named` servers that are not published, as they would be if they were shared with no agent. */
async function onlyInNamedEntries(
  home: Home,
  named: string[],
  published: Source[],
): Promise<{ listed: DescribedSource[]; unlisted: string[] }> {
  // A project's server of the same name has the ids.
  const taken = published.filter(isUpstream).map((source) => serverOf(source).reference.name);
  const wanted = named.filter((name) => !taken.includes(name));
  const [listed, unlisted]: [DescribedSource[], string[]] = [[], []];
  for (const reference of wanted.length > 0 ? await unsharedServers(home) : []) {
    if (!wanted.includes(reference.name)) continue;
    const listing = readListing(home, reference.key);
    if (!listing || listing.fault) unlisted.push(reference.name);
    else listed.push(describeServer({ reference: { ...reference, onlyFor: [] }, owners: [] }, listing, []));
  }
  return { listed, unlisted };
}

/** A source that fails keeps the tools that it had. */
function faultOf(home: Home, source: Source): string | undefined {
  if (source.broken) return "Its file does not load.";
  const hasFailed = isUpstream(source) && readListing(home, serverOf(source).reference.key)?.fault;
  return hasFailed ? "Its server has failed." : undefined;
}

function reachOfServersTools(source: ServerSource, selection: Selection, agent: string): Reach {
  const server = serverOf(source);
  const { name, onlyFor } = server.reference;
  if (isGivenTo(server, agent)) return ON;
  const isUnshared = onlyFor?.includes(agent) === false || !selectsFor({ ...selection, ...EVERYTHING }, agent, name);
  return isUnshared && agent !== server.reference.agent
    ? { state: "barred", why: `The server ${name} is not shared with this agent.` }
    : { state: "own", why: `This agent's own config has a server ${name}, and decides.` };
}
