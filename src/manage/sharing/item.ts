// A skill or a server, as commands and the page show it.
import { isWithin } from "../../base/files.ts";
import type { Problem } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";

/** One skill or server. No secret is here. */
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
  /** It is selected, and still given to nobody. */
  isWithheld?: boolean;
  /** The plugin or extension that brings it. */
  plugin?: string;
  /** The root of the only project that it exists in. */
  project?: string;
  /** A skill's own. */
  description?: string;
  /** Its marks or its own agent keep a skill from the model. One that would ignore that gets it only by its name. */
  isManualOnly?: boolean;
  /** The agents that have no room to list a skill, and find it by search. */
  leftOutOf?: string[];
  /** The agents that would see a skill if its links were in place. */
  unlinkedFor?: string[];

  // The rest is for servers only.
  /** Those of a shared server, once they are known. */
  toolIds?: string[];
  /** The tools that nobody gets from us, and whose entries for it say so. */
  hidden?: { tools: number; by: string[] };
  prompts?: number;
  resources?: number;
  isSelected?: boolean;
  /** It is in the user's own list. */
  isOwn?: boolean;
  /** It is in that list, and still reaches only the agents that `share` gives it to. */
  followsShare?: boolean;
  /** The agents whose own entries run it through us. */
  namedIn?: string[];
  /** Its command line or its address. */
  runs?: string;
  isRemote?: boolean;
  /** Undefined if it is not known to want a sign-in. */
  isSignedIn?: boolean;
  /** Who is signed in, where the vendor tells. */
  signedInAs?: string;
  needsSignIn?: boolean;
  /** It has no credentials of its own, and has not been asked yet. */
  mayNeedSignIn?: boolean;
  /** The agents that do not get it from us, as they have it or another of its name. */
  keptBy?: string[];
  /** Those, and the agents that have opted out or whose named entry was deleted. */
  notGivenTo?: string[];
  /** Why it does not work, or not wholly. */
  problems?: Problem[];
}

export interface Overview {
  items: Item[];
  /** What is in the way of sharing something. */
  problems: Problem[];
  /** What is shared and does not work. */
  faults: Problem[];
}

/** Trust shares it, so only an exclusion stops that. */
export function comesWithProject({ project, path }: Item): boolean {
  return project !== undefined && isWithin(path, project);
}

/** What to know of a server before sharing it. */
export function introduce({ name, source, plugin, project, runs, isRemote, needsSignIn, mayNeedSignIn }: Item): string {
  const login = `\`mcp-discovery server login ${shellWord(name)}\``;
  const signIn = needsSignIn
    ? ` It needs a sign-in: ${login}.`
    : mayNeedSignIn
    ? ` It may need a sign-in: ${login}.`
    : "";
  return `${name}, from ${plugin ? `the plugin ${plugin} of ` : ""}${source}${project ? `, in ${project} only` : ""}, ${
    isRemote ? "is at" : "runs"
  } \`${runs}\`.${signIn}`;
}
