import { matcher } from "../base/glob.ts";
import type { Settings } from "./settings.ts";

export type ShareKind = "skills" | "servers";

/** Which skills or servers the user shares. Nothing is shared until it is included. */
export interface Selection {
  include: string[];
  exclude: string[];
}

export function selectionOf(settings: Settings, kind: ShareKind): Selection {
  const { include = [], exclude = [] } = settings.share?.[kind] ?? {};
  return { include, exclude };
}

/** Whether a thing is shared. It may go by several names, and excluding any one of them is enough. */
export function selects({ include, exclude }: Selection, ...names: string[]): boolean {
  return names.some(matcher(include)) && !names.some(matcher(exclude));
}
