import type { Settings } from "./settings.ts";

export interface ListSettings {
  /** Infinity where none is set. */
  most: number;
  pinned: string[];
}

/** An agent's own `most_listed` replaces the general one. Its pins are added to the general ones. */
export function listSettingsOf(settings: Settings | undefined, agent: string | undefined): ListSettings {
  const own = agent === undefined ? undefined : settings?.agents?.[agent];
  return {
    most: own?.most_listed ?? settings?.most_listed ?? Infinity,
    pinned: [...settings?.pinned_tools ?? [], ...own?.pinned_tools ?? []],
  };
}
