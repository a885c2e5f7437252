// One session's choice of tools to list. It holds still, since each change throws away the model's prompt cache.
import { matcher } from "../base/glob.ts";
import type { Tool } from "../catalog/types.ts";
import { listSettingsOf } from "../home/list_settings.ts";
import { recentCalls } from "../home/log.ts";
import { serverNames } from "../search/groups.ts";
import { byPreference, kindsOf } from "../search/short_list.ts";
import type { Toolbox } from "./toolbox.ts";

export interface Choice {
  listed: Tool[];
  /** What the other tools are about. Absent when all are listed. */
  otherKinds?: string;
}

export class ShortList {
  /** The listed ids, and the room, pinned tools and project for which they were chosen. */
  #chosen = { ids: [] as string[], reason: "" };
  #kinds = { text: "", servers: "" };
  #calls?: Map<string, number>;

  constructor(private readonly toolbox: Toolbox) {}

  /** `most_listed`, which counts the built-in tools. */
  most(): number {
    return listSettingsOf(this.toolbox.settings(), this.toolbox.caller.agent).most;
  }

  /** A listed tool keeps its place until it goes, or the user changes the room, the pins or the project. */
  choose(tools: Tool[], room: number): Choice {
    if (room === Infinity) return { listed: tools };
    const { daemon, caller } = this.toolbox;
    const isPinned = matcher(listSettingsOf(this.toolbox.settings(), caller.agent).pinned);
    const projectSources = daemon.projectSources();
    const reason = String([room, tools.map(({ id }) => id).filter(isPinned), daemon.trusted()?.root]);
    if (tools.length <= room) {
      this.#chosen = { ids: tools.map(({ id }) => id), reason };
      return { listed: tools };
    }
    const servers = serverNames(daemon.catalog().sources);
    const byId = new Map(tools.map((tool) => [tool.id, tool]));
    const kept = reason === this.#chosen.reason ? this.#chosen.ids.flatMap((id) => byId.get(id) ?? []) : [];
    this.#calls ??= recentCalls(daemon.home);
    const preferences = { isPinned, servers, projectSources, calls: this.#calls };
    const candidates = kept.length < room ? byPreference(tools, preferences) : [];
    const listed = new Set([...new Set([...kept, ...candidates])].slice(0, room));
    this.#chosen = { ids: [...listed].map(({ id }) => id), reason };

    // A server that comes or goes is worth a new description. Each saved file is not.
    const others = tools.filter((tool) => !listed.has(tool));
    const present = String([...new Set(tools.map(({ source }) => servers.get(source) ?? ""))].filter(Boolean).sort());
    if (kept.length === 0 || !this.#kinds.text || present !== this.#kinds.servers) {
      this.#kinds = { text: kindsOf(others, servers), servers: present };
    }
    return { listed: [...listed], otherKinds: this.#kinds.text };
  }
}
