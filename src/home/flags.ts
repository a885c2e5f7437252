import type { Home } from "./home.ts";

/** What a command needs in order to use this home with no help from its environment. */
export function homeFlags(home: Home): string[] {
  return home.isDefault() ? [] : ["--home", home.root];
}
