// Switching tools off and on, in every agent or in one.
import { matcher } from "../../base/glob.ts";
import { didYouMean } from "../../base/nearest.ts";
import { UserError } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";
import { accessOf } from "../../home/access.ts";
import { SettingsFile } from "../../home/settings.ts";
import { ownServerNames } from "../../servers/config/named_server.ts";
import { isOwn } from "../../servers/config/own_list.ts";
import { readListing } from "../../servers/listing/listings.ts";
import { idPrefix, isUpstream, serverOf } from "../../servers/shared_server.ts";
import type { Toolbox } from "../../session/toolbox.ts";
import { ownCommand } from "../doctor/check.ts";
import { findTypo } from "../unknown_names.ts";
import { addPatterns, removePatterns } from "./pattern_lists.ts";

export interface Enabling {
  enabled: string[];
  /** For each tool that another setting keeps off: why, and what to do. It begins with the tool's id. */
  refusals: string[];
}

/** The ids that the patterns match. A plain id that names nothing, and is not in `known`, is taken for a typo. */
export function matchingIds({ daemon }: Toolbox, patterns: string[], known: string[] = []): string[] {
  const { tools, disabledTools } = daemon.catalog();
  const ids = [
    ...new Set([...[...tools, ...disabledTools].map(({ id }) => id), ...idsInNamedEntries(daemon, patterns)]),
  ];
  const typo = findTypo(patterns, [...ids, ...known]);
  if (typo !== undefined) {
    const all = `${idPrefix(typo)}*`;
    const hint = ids.some(matcher([all])) ? ` For all that begin so, write ${shellWord(all)}.` : didYouMean(typo, ids);
    throw new UserError(`There is no tool "${typo}".${hint}`);
  }
  return ids.filter(matcher(patterns)).sort();
}

/** A named entry also has the tools that borrowers are not shown, and all those of a server that is not shared. */
function idsInNamedEntries(daemon: Toolbox["daemon"], patterns: string[]): string[] {
  const shared = daemon.catalog().sources.filter(isUpstream).map((source) => serverOf(source).reference).filter(isOwn);
  // We never list a server that is not shared, so any id with its prefix may be one of its tools.
  const unlisted = ownServerNames(daemon.home).filter((name) => !shared.some((each) => each.name === name)).map(
    idPrefix,
  );
  return [
    ...shared.flatMap(({ key }) => readListing(daemon.home, key)?.tools.map(({ id }) => id) ?? []),
    ...patterns.filter((pattern) => !/[*?]/.test(pattern) && unlisted.some((prefix) => pattern.startsWith(prefix))),
  ];
}

/** Gives the ids that match now. A pattern also covers tools that are saved later. */
export async function disableTools(toolbox: Toolbox, patterns: string[], agent?: string): Promise<string[]> {
  const ids = matchingIds(toolbox, patterns);
  addPatterns(toolbox.daemon.home, "disabled_tools", patterns, agent);
  await toolbox.daemon.refresh();
  return ids;
}

/** Removes what matches from `disabled_tools`. */
export async function enableTools(toolbox: Toolbox, patterns: string[], agent?: string): Promise<Enabling> {
  const { home } = toolbox.daemon;
  const file = new SettingsFile(home);
  const disabledFor = (name: string | undefined): string[] => {
    const { settings } = file.read();
    return (name === undefined ? settings : settings?.agents?.[name])?.disabled_tools ?? [];
  };
  const ids = matchingIds(toolbox, patterns, disabledFor(agent));
  removePatterns(home, "disabled_tools", patterns, agent);
  await toolbox.daemon.refresh();

  const denial = accessOf(toolbox.settings(), { agent });
  const isUsersDoing = accessOf(file.read().settings, { agent });
  // Taking a wider pattern apart here would switch on later tools that it was meant to cover.
  const refusals = ids.filter(denial).map((id) => {
    const covering = (name: string | undefined): string | undefined =>
      disabledFor(name).find((entry) => matcher([entry])(id));
    const forAll = covering(undefined);
    const pattern = forAll ?? covering(agent);
    const remedy = pattern
      ? `Run: ${ownCommand(home, "enable", pattern, ...forAll ? [] : ["--agent", agent!])}`
      : isUsersDoing(id)
      ? `Add it there, in ${home.config}.`
      : `That is in ${toolbox.daemon.project?.config}.`;
    return `${id} ${denial(id)}. ${remedy}`;
  });
  return { enabled: ids.filter((id) => !denial(id)), refusals };
}
